"""One person's request to see or to erase all that the project holds of theirs."""

from reverie.api.routes.forget import StrictRequest
from reverie.api.routes.jobs import JobStarted
from reverie.api.routing import Call, Router
from reverie.api.wire import CamelRequest, Label
from reverie.transfer import erasure, exports

route = Router("key")


class PersonRequest(CamelRequest):
    user_id: Label


class ForgetPersonRequest(StrictRequest, PersonRequest):
    pass


@route("POST", "/v1/memory/people/export", status=202)
def export_person(call: Call, request: PersonRequest) -> JobStarted:
    """Start writing to one file a person's memories, what they wrote in shared scopes, and their smiths."""
    return JobStarted(job_id=exports.export_person(call.tenant, request.user_id, call.once))


@route("POST", "/v1/memory/people/forget", status=202)
def forget_person(call: Call, request: ForgetPersonRequest) -> JobStarted:
    """Start erasing a person's memories, what they wrote in shared scopes, their smiths and their tokens."""
    return JobStarted(job_id=erasure.forget_person(call.tenant, request.user_id, call.once))
