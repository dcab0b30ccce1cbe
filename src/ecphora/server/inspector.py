"""The inspector's files, served under a policy that lets stored text be nothing but text."""

from pathlib import Path

from fastapi import FastAPI, Response

from ecphora.errors import NotFoundError

FOLDER = Path(__file__).with_name("page")

# With no trusted types allowed, the browser refuses to parse any string as markup or script.
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)
_HEADERS = {
    "Content-Security-Policy": POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}
# The system's own table of types can call a script plain text, which a browser then won't run.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def add_inspector(app: FastAPI) -> None:
    """Serve the page at the root. It holds no memories, so it needs no token."""
    files = {
        path.relative_to(FOLDER).as_posix(): path
        for path in FOLDER.rglob("*")
        if path.suffix in _TYPES
    }

    @app.get("/page/{name:path}", include_in_schema=False)
    def file(name: str) -> Response:
        if name not in files:
            raise NotFoundError("The inspector has no such file.")
        path = files[name]
        return Response(path.read_bytes(), media_type=_TYPES[path.suffix], headers=_HEADERS)

    @app.get("/", include_in_schema=False)
    def page() -> Response:
        return file("index.html")
