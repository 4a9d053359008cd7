import os
from importlib import import_module

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "qrelgate.settings")
application = get_wsgi_application()
# Loaded now, so that no process makes its first visitor wait.
get_resolver().check()
import_module("sklearn.metrics")
