"""Files in other tools' formats, with made-up content."""

import json

WIDE_RATERS = [f"agent_{n}_rating" for n in (1, 2, 3)]
# A column for each rater, and one for the grade that they settled on.
WIDE_CSV = f"""query,docid,name,{",".join(WIDE_RATERS)},final_rating
tent,a,Dome tent,3,3,2,3
tent,b,"Pegs, steel",1,1,1,1
tent,c,Kettle,0,0,1,0
stove,c,Kettle,2,2,2,2
"""


def quepid_book(ratings):
    """A book with a pair for each list of ratings. None is a rater's "can't tell"."""
    pairs = [
        {
            "query_text": "tent",
            "doc_id": f"d{place}",
            "position": place,
            "document_fields": json.dumps({"title": f"Tent {place}"}),
            "information_need": None,
            "judgements": [
                {
                    "rating": None if rating is None else float(rating),
                    "unrateable": rating is None,
                    "judge_later": False,
                    "user_email": f"rater{number}@shop.test",
                }
                for number, rating in enumerate(given)
            ],
        }
        for place, given in enumerate(ratings, start=1)
    ]
    return json.dumps({"name": "Camping", "scorer": {"name": "nDCG@10"}, "query_doc_pairs": pairs})
