from playwright.sync_api import expect

from labelling.annotating.models import Label
from tests.support.browser import assert_accessible


def upload(page, kind, *paths):
    page.goto("/projects/shop/data/")
    press(page, f"Upload {kind}", "link")
    page.get_by_label("Files").set_input_files(paths)
    press(page, "Preview")


def press(page, name, role="button"):
    """A click alone may return before the next page is whole."""
    with page.expect_navigation():
        page.get_by_role(role, name=name, exact=role == "button").first.click()


def test_a_lead_gets_from_spreadsheets_to_a_pool(project, lead, open_page, workbook, write):
    page = open_page(lead.user)
    products = [
        ["Catalogue, May"],
        ["Artikel", "Name", "Price"],
        [17, "<script>lamp</script>", 9.5],
        [18, "Sofa", 400],
    ]
    upload(page, "documents", workbook("products.xlsx", Products=products, Staff=[["Name"], ["Ana"]]))
    page.get_by_label("Sheet").select_option("Products")
    press(page, "Preview again")
    expect(page.get_by_role("alert")).to_contain_text("known to hold the document's id")
    assert_accessible(page)
    page.get_by_label("Artikel").select_option(label="Document's id")
    press(page, "Preview again")
    expect(page.get_by_role("cell", name="<script>lamp</script>")).to_be_visible()
    assert not project.documents.exists()
    press(page, "Load the documents")

    old, new = (
        write("old.csv", "Search term;SKU\nlamp;17\n"),
        write("new.csv", "Search term;SKU\nlamp;18\nlamp;19\n"),
    )
    upload(page, "runs", old, new)
    press(page, "Load the runs")
    press(page, "Pool the runs")
    expect(page.get_by_role("status")).to_contain_text(["The pool has 2 pairs", "such as “19”"])
    assert_accessible(page)

    press(page, "Load documents and runs", "link")
    page.get_by_label("Remove old").click()
    press(page, "Remove this run")
    expect(page.get_by_role("status")).to_contain_text("Removed old")
    assert [run.name for run in project.runs.all()] == ["new"]


def test_labels_are_loaded_only_once_the_lead_has_settled_columns_grades_and_maker(lead, open_page, write):
    page = open_page(lead.user)
    upload(
        page,
        "labels",
        write("team.csv", "query,id,ana_rating,bo_rating,final_rating\nlamp,17,Very good,1,2\n"),
    )
    page.get_by_label("ana_rating", exact=True).select_option(label="Grade")
    page.get_by_label("bo_rating", exact=True).select_option(label="Grade")
    press(page, "Preview again")
    page.get_by_label("“Very good” means").select_option("3")
    assert_accessible(page)
    press(page, "Preview again")
    press(page, "Load the labels")
    expect(page.get_by_role("alert")).to_contain_text("Say who made these labels")
    page.get_by_label("People", exact=True).check()
    press(page, "Load the labels")
    expect(page.get_by_role("status")).to_contain_text("Loaded 2 labels")
    assert dict(Label.objects.values_list("member__name", "grade")) == {"ana_rating": 3, "bo_rating": 1}


def test_a_bad_file_is_explained_and_cant_be_loaded(project, lead_client, write):
    with write("a.csv", "id,title\n1,Lamp\n,Sofa\n").open("rb") as file:
        address = lead_client.post("/projects/shop/data/upload/", {"kind": "documents", "file": file}).url
    assert "a.csv, line 3: The document is blank." in lead_client.post(address, {"load": ""}).text
    assert not project.documents.exists()
