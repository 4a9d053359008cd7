"""The page that lists the API's routes. Swagger UI draws it in the browser, from the OpenAPI schema."""

from django.contrib.auth.decorators import login_required
from django.urls import path
from django.views.generic import TemplateView

api_docs = login_required(TemplateView.as_view(template_name="labelling/api_docs.html"))

urlpatterns = [path("api/docs/", api_docs, name="api-docs")]
