from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path

from calibration.selectors.confusions import people_confusions
from labelling.access import ProjectRequest, lead_page
from labelling.models.project import Project
from labelling.selectors.cases import pair_details
from labelling.selectors.withheld import withheld_pairs

PAIRS_A_PAGE = 10


@lead_page
def confusions(request: ProjectRequest, project: Project) -> HttpResponse:
    found, grades = people_confusions(project), project.rubric.grades
    rows = {
        f"{two.lower}-{two.higher}": {"two": two, "lower": grades[two.lower], "higher": grades[two.higher]}
        for two in found.grades
    }
    context = {"found": found, "rows": rows, "withheld": withheld_pairs(project).count()}
    if found.grades:
        key = request.GET["grades"] if request.GET.get("grades") in rows else next(iter(rows))
        page = Paginator(rows[key]["two"].pairs, PAIRS_A_PAGE).get_page(request.GET.get("page"))
        context |= {"chosen": rows[key], "page": page, "cases": pair_details(project, list(page))}
    return render(request, "calibration/confusions.html", context)


urlpatterns = [path("projects/<slug:project>/calibrations/confusions/", confusions, name="confusions")]
