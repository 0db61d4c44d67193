"""The buttons on a generation's review page."""

from uuid import UUID

from django.contrib import messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.html import format_html
from django.views.decorators.http import require_POST

from audit.models import MAY_REVIEW, Listing
from audit.review.filters import with_filters
from audit.review.skill_reports import Work, work_of
from codegen.skills.files import SkillError
from skills_app import from_generations
from skills_app.revisions import Conflict


class UserRequest(HttpRequest):
    """A request that has passed the login check."""

    user: User


@require_POST
def case_from_generation(request: UserRequest, id: UUID) -> HttpResponse:
    work = _work(request, id, "skills_app.add_evalcase")
    try:
        case = from_generations.eval_case(work, actor=request.user)
        _report(request, "The request is now an eval case.", "evalcase", case.pk)
    except from_generations.Unsuitable as error:
        messages.error(request, str(error))
    return redirect(with_filters(request, work.generation.get_absolute_url()))


@require_POST
def example_from_generation(request: UserRequest, id: UUID) -> HttpResponse:
    work = _work(request, id, "skills_app.change_skill")
    try:
        skill = from_generations.draft_example(work, actor=request.user)
        news = f"The example is in revision {skill.latest.number} of {skill.name}"
        _report(request, news + (", a draft." if skill.has_draft else "."), "skill", skill.pk)
    except (from_generations.Unsuitable, Conflict, SkillError) as error:
        messages.error(request, str(error))
    return redirect(with_filters(request, work.generation.get_absolute_url()))


def _work(request: UserRequest, id: UUID, permission: str) -> Work:
    """Reviewers may use any generation, and skill editors those that they can see."""
    if not (request.user.has_perm(MAY_REVIEW) or request.user.has_perm(permission)):
        raise PermissionDenied
    return work_of(get_object_or_404(Listing.objects.visible_to(request.user), pk=id).pk)


def _report(request: UserRequest, news: str, model: str, pk: int) -> None:
    if request.user.has_perm(f"skills_app.change_{model}"):
        url = reverse(f"admin:skills_app_{model}_change", args=[pk])
        news = format_html('{} <a href="{}">Edit it</a>', news, url)
    messages.success(request, news)
