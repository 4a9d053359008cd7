"""A project of any size that has one of everything, with a use of every route and command."""
