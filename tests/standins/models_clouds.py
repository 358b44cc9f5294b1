"""How each cloud differs from its vendor's own API: the path, the sign-in, the stream and the errors."""

import base64
import json
import re
import struct
import zlib

from aiohttp import web

from tests.standins.models_wire import Anthropic, OpenAI

AWS_REGION, PROJECT = "us-east-1", "our-project"
AWS_ACCESS_KEY = "STANDINACCESSKEY"


def bearer(request):
    return request.headers.get("authorization", "").removeprefix("Bearer ")


def _has_newer_tool(call):
    return any(tool["type"] != "web_search_20250305" for tool in call.body.get("tools", ()))


def _unknown_tool(call):
    kind = call.body["tools"][0]["type"]
    return f"tools.0: Input tag '{kind}' found using 'type' does not match any of the expected tags"


class Bedrock(Anthropic):
    path = "/bedrock/model/{model}/{action}"
    stream_type = "application/vnd.amazon.eventstream"

    def body(self, request, sent):
        del sent["anthropic_version"]
        streamed = request.match_info["action"] == "invoke-with-response-stream"
        return sent | {"model": request.match_info["model"], "stream": streamed}

    def refusal(self, request, call, models):
        signed = re.match(r"AWS4-HMAC-SHA256 Credential=(\w+)/\d+/([\w-]+)/bedrock/", bearer(request))
        if signed and signed[1] != AWS_ACCESS_KEY:
            return self._error(
                403, "UnrecognizedClientException", "The security token included in the request is invalid."
            )
        if not signed and bearer(request) != models.KEY:
            return self._error(
                403, "AccessDeniedException", "Authentication failed: Please make sure your API Key is valid."
            )
        if call.model.startswith("anthropic."):
            problem = f"Invocation of model ID {call.model} with on-demand throughput isn't supported."
            return self._error(400, "ValidationException", problem)
        geography, _, model = call.model.partition(".anthropic.")
        served = ("global", (signed[2] if signed else AWS_REGION)[:2])
        if geography not in served or model not in models.listed:
            return self._error(400, "ValidationException", "The provided model identifier is invalid.")
        if call.search:
            return self._error(400, "ValidationException", _unknown_tool(call))
        if models.lacks_retention_for(call):
            problem = "data retention mode 'default' is not available for this model"
            return self._error(400, "ValidationException", problem)
        return None

    def _error(self, status, kind, message):
        headers = {"x-amzn-errortype": f"{kind}:http://internal.example/", "x-amzn-requestid": "amzn-1"}
        return web.json_response({"message": message}, status=status, headers=headers)

    def encoded(self, events):
        return b"".join(_frame(event) for event in events if event["type"] != "ping")


def _frame(event):
    """One message of AWS's binary event stream."""
    names = {":event-type": "chunk", ":content-type": "application/json", ":message-type": "event"}
    headers = b"".join(
        bytes([len(name)]) + name.encode() + struct.pack(">BH", 7, len(value)) + value.encode()
        for name, value in names.items()
    )
    payload = json.dumps({"bytes": base64.b64encode(json.dumps(event).encode()).decode()}).encode()
    prelude = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
    message = prelude + struct.pack(">I", zlib.crc32(prelude)) + headers + payload
    return message + struct.pack(">I", zlib.crc32(message))


class Vertex(Anthropic):
    path = "/vertex/v1/projects/{project}/locations/{region}/publishers/anthropic/models/{model}:{action}"

    def body(self, request, sent):
        del sent["anthropic_version"]
        assert (request.match_info["action"] == "streamRawPredict") == sent.get("stream", False)
        return sent | {"model": request.match_info["model"]}

    def refusal(self, request, call, models):
        project, region = request.match_info["project"], request.match_info["region"]
        if bearer(request) != models.KEY:
            return self._error(401, "UNAUTHENTICATED", "Request had invalid authentication credentials.")
        if project != PROJECT:
            return self._error(403, "PERMISSION_DENIED", f"Permission denied on resource project {project}.")
        if region not in ("global", "us-east5") or call.model not in models.listed:
            name = f"projects/{project}/locations/{region}/publishers/anthropic/models/{call.model}"
            problem = f"Publisher Model `{name}` was not found or your project does not have access to it."
            return self._error(404, "NOT_FOUND", problem)
        if _has_newer_tool(call):
            return self._error(400, "INVALID_ARGUMENT", _unknown_tool(call))
        if models.lacks_retention_for(call):
            problem = "Access to this model requires data sharing to be enabled for publisher 'anthropic'."
            return self._error(403, "PERMISSION_DENIED", problem)
        for feature, used in (("structured_outputs", call.schema), ("web_search", call.search)):
            if used and feature not in models.vertex_allows:
                problem = (
                    "Organization Policy constraint constraints/vertexai.allowedPartnerModelFeatures violated for "
                    f"`projects/1` attempting to use a disallowed feature {feature} for Partner model {call.model}."
                )
                return self._error(400, "FAILED_PRECONDITION", problem)
        return None

    def _error(self, status, kind, message):
        return web.json_response(
            [{"error": {"code": status, "message": message, "status": kind}}], status=status
        )


class OnAzure:
    """Azure knows a model only by the name of its deployment."""

    def refusal(self, request, call, models):
        if (request.headers.get("api-key") or bearer(request)) != models.KEY:
            return self._error(
                401, "401", "Access denied due to invalid subscription key or wrong API endpoint."
            )
        if call and call.model not in models.listed | models.deployments:
            return self._error(
                404, "DeploymentNotFound", "The API deployment for this resource does not exist."
            )
        return None

    def _error(self, status, code, message):
        body = {"error": {"code": code, "message": message}}
        return web.json_response(body, status=status, headers={"apim-request-id": "apim-1"})


class Foundry(OnAzure, Anthropic):
    """A deployment that is hosted on Azure, which is the default."""

    path = "/foundry/anthropic/v1/messages"

    def refusal(self, request, call, models):
        if _has_newer_tool(call):
            problem = f"{call.body['tools'][0]['type']} not supported in your workspace"
            return web.json_response(self.error("invalid_request_error", problem), status=400)
        return super().refusal(request, call, models)


class Azure(OnAzure, OpenAI):
    path = "/azure/openai/v1/responses"

    def refusal(self, request, call, models):
        # Microsoft says that these are not supported. The 400 is assumed, from its answer for older models.
        if call and models.azure_is_provisioned and (sent := re.search(r"prompt_cache_\w+", str(call.body))):
            return self._error(400, "invalid_parameter", f"{sent[0]} is not supported on this model")
        return super().refusal(request, call, models)


def settings(cloud, url):
    """What a provider on this cloud needs, with the stand-in's address."""
    return {"cloud": cloud} | {
        "bedrock": {"base_url": f"{url}/bedrock", "region": AWS_REGION},
        "vertex": {"base_url": f"{url}/vertex/v1", "project": PROJECT},
        "foundry": {"base_url": f"{url}/foundry/anthropic"},
        "azure": {"base_url": f"{url}/azure/openai/v1"},
    }[cloud]
