"""Serve the files of the inspector, the web page that `ecphora ui` opens."""

from pathlib import Path

from fastapi import FastAPI, Response

from ecphora.errors import NotFoundError

_PAGE_FOLDER = Path(__file__).with_name("page")

# Memories are untrusted text. With `trusted-types 'none'`, the browser refuses to parse any string
# as HTML or script, so a memory can't inject either into the page.
_CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _CONTENT_SECURITY_POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}
# Listed here because on some systems `mimetypes` calls .js text/plain, which browsers won't run.
_MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def add_inspector(app: FastAPI) -> None:
    """Serve the page at the root. It holds no memories, so it needs no token."""
    files = {
        path.relative_to(_PAGE_FOLDER).as_posix(): path
        for path in _PAGE_FOLDER.rglob("*")
        if path.suffix in _MEDIA_TYPES
    }

    @app.get("/page/{name:path}", include_in_schema=False)
    def file(name: str) -> Response:
        if name not in files:
            raise NotFoundError("The inspector has no such file.")
        path = files[name]
        return Response(path.read_bytes(), media_type=_MEDIA_TYPES[path.suffix], headers=_HEADERS)

    @app.get("/", include_in_schema=False)
    def page() -> Response:
        return file("index.html")
