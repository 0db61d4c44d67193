"""Reads a page's form and sends it back as a browser would, hidden fields and all."""

from bs4 import BeautifulSoup


def fields_of(html, having):
    """The action and the values of the form that has a field of this name."""
    form = BeautifulSoup(html, "html.parser").find(attrs={"name": having}).find_parent("form")
    values = {}
    for field in form.select("input[name], textarea[name], select[name]"):
        if field.name == "select":
            value = (field.select_one("[selected]") or field.select_one("option"))["value"]
        elif field.name == "textarea":
            value = field.text.removeprefix("\n").replace("\n", "\r\n")
        elif field["type"] in ("checkbox", "radio"):
            value = field.get("value", "on") if field.has_attr("checked") else None
        else:
            value = None if field["type"] in ("submit", "file") else field.get("value", "")
        if value is not None:
            values.setdefault(field["name"], []).append(value)
    return form.get("action"), values


def send(client, page, having, /, **changes):
    """Submits a form of a response from Django's test client, and follows where it leads."""
    action, values = fields_of(page.text, having)
    here = f"{page.request['PATH_INFO']}?{page.request.get('QUERY_STRING', '')}"
    return client.post(action or here, values | changes, follow=True)
