"""The part of the policy that open pages follow."""

from typing import Any

from django.utils.crypto import salted_hmac

from team import connections, policy
from workspace.chat import history, tools


def current() -> dict[str, Any]:
    rules, has_model = policy.current(), connections.configured()
    return {
        "model": has_model,
        "tools": tools.enabled(rules) if has_model else [],
        "base_maps": history.base_map_names(rules),
        "reviewer_approval": rules.reviewer_approval,
        "frame": salted_hmac(__name__, repr([rules.base_maps, rules.options.allowed_origins])).hexdigest(),
    }
