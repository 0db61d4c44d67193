"""A scripted model that does the Test button's job well, in any wire format."""

import json

from tests.support.samples import DOCUMENT, POINT
from tests.support.scripted_model import Say


def capable(request):
    sent = json.dumps(request.body)
    if "On the globe as layer" in sent:
        return "It is there."
    if "generateCzml" in sent:
        return Say(tools=[("executeCesiumCode", {"intent": "a red point at Paris"})], thinking="A script.")
    return DOCUMENT if "from Paris to Rome" in sent else POINT
