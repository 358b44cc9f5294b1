"""A web site on loopback, which remembers what it was asked. A second one plays any other host."""

import json

from aiohttp import web

from tests.standins.server import Server


class Site(Server):
    def __init__(self):
        self.requests, self._handlers = [], {}

    def toml(self):
        return f"[links]\nhosts = {json.dumps([self.url])}\n"

    def page(self, path, body, media_type="text/html", status=200, headers=None):
        """Returns its link, as do `redirect` and `handle`."""

        async def send(request):
            data = body.encode() if isinstance(body, str) else body
            return web.Response(body=data, status=status, content_type=media_type, headers=headers)

        return self.handle(path, send)

    def redirect(self, path, to, status=302):
        return self.page(path, "", status=status, headers={"Location": to})

    def handle(self, path, handler):
        self._handlers[path] = handler
        return self.url + path

    def routes(self):
        return [web.route("*", "/{path:.*}", self._serve)]

    async def _serve(self, request):
        self.requests.append(request)
        handler = self._handlers.get(request.path)
        return await handler(request) if handler else web.Response(status=404)
