"""From a URL to its handler, and from a handler to its route and its clients."""

import pytest
from support import ids, run, write

from context_aware import UsageError

SHOWS = """
--- app/main.py
from app import shows
app = FastAPI()
app.include_router(shows.router, prefix="/api")
--- app/shows.py
router = APIRouter(prefix="/shows")

@router.get("/{id}")
def one(id): ...

@router.get("/tonight")
def soon(): ...

@router.post("/{id}/seats")
def book(id): ...

@router.get("/{id}/seats")
def free(id): ...

@router.get("/{id}/files/{name:path}")
def attached(id, name): ...
--- app/words.py
def post_api_shows_seats():
    "Posts the seats of shows to an API."
--- web/api.js
const ROOT = '/api'
export const reserve = id => fetch(`${ROOT}/shows/${id}/seats`, { method: 'POST' })
export const seats = id => http.get(`shows/${id}/seats?free=1`)
export const foreign = () => fetch('https://other.org/api/shows/1/seats', { method: 'POST' })
export const lookUp = table => table.get('shows/1/seats')
--- web/typed.ts
const base = '/api'
export const urls = { tonight: base + '/shows/tonight' }
export async function tonight() { return await http.get<Show[]>('shows/tonight') }
--- web/server.js
const app = express()
function log() {}
app.get('/ping', (req, res) => {
  res.send('pong')
})
--- tests/test_shows.py
def test_booking(client):
    client.post("/api/shows/7/seats")
def test_tonight(client):
    client.get("/api/shows/tonight")
"""


@pytest.mark.parametrize(
    ("asked", "handler"),
    [
        ("POST /api/shows/7/seats", "book"),
        ("get /API/shows/7/seats/", "free"),
        ("GET /api/shows/tonight", "soon"),
        ("GET /api/shows/:show", "one"),
        ("GET api/shows/7?full=1", "one"),
        ("GET http://localhost:8000/api/shows/7/files/a/b.pdf", "attached"),
    ],
)
def test_a_request_finds_only_its_handler(make, asked, handler):
    assert ids(make(SHOWS).query(asked)) == [f"function:app/shows.py:{handler}"]


@pytest.mark.parametrize("asked", ["POST /shows/7/seats", "POST /site/api/shows/7/seats"])
def test_another_prefix_is_a_guess(make, asked):
    first = make(SHOWS).query(asked).items[0]
    assert (first.name, first.reasons) == (
        "book",
        ("the nearest route is POST /api/shows/{id}/seats",),
    )


def test_with_no_method_or_a_wrong_one_each_handler_comes(make):
    project = make(SHOWS)
    for asked in ("/api/shows/7/seats", "DELETE /api/shows/7/seats"):
        assert {item.name for item in project.query(asked).items[:2]} == {"book", "free"}
    assert "nearest" in project.query("DELETE /api/shows/7/seats").items[0].reasons[0]


def test_a_file_s_path_is_no_url(make):
    assert "app/words.py" in ids(make(SHOWS).query("app/words.py"))[0]


@pytest.mark.parametrize("format", ["xml", "brief"])
def test_a_task_s_url_puts_the_handler_first(make, format):
    project = make(SHOWS)
    pack = project.discover("`POST /api/shows/7/seats` gives a 500", format=format)
    assert pack.symbols[0].name == "book"
    assert pack.files[0].path == "app/shows.py"
    assert "def book" in pack.render(format)
    assert "pong" in project.discover("GET /ping is slow", format=format).render(format)
    assert "pong" in project.query("GET /ping", format=format).render(format)


def test_a_handler_s_users_are_its_route_and_its_likely_clients(make):
    project = make(SHOWS)
    refs = project.refs("book")
    assert {(each.id, each.confidence) for each in refs.callers} == {
        ("file:app/shows.py", "exact"),
        ("function:web/api.js:reserve", "likely"),
        ("function:tests/test_shows.py:test_booking", "likely"),
    }
    assert "It handles POST /api/shows/{id}/seats." in refs.notices
    assert [each.id for each in project.refs("free").callers[1:]] == ["function:web/api.js:seats"]
    assert [each.line for each in project.refs("soon").callers if "typed" in each.path] == [2, 3]
    assert not project.refs("shows.py:one").tests  # `/tonight` has a route of its own


def test_a_class_s_method_answers_its_own_requests(make):
    project = make(
        {
            "urls.py": "from views import Cart\nurlpatterns = [path('cart/', Cart.as_view())]\n",
            "views.py": "class Cart:\n    def post(self): ...\n",
        }
    )
    assert ids(project.query("POST /cart/")) == ["function:views.py:Cart.post"]
    assert ids(project.query("GET /cart/")) == ["class:views.py:Cart"]
    assert [each.path for each in project.refs("Cart.post").callers] == ["urls.py"]


def test_a_new_prefix_in_another_file_shows_at_once(make, tmp_path):
    project = make(SHOWS)
    assert "GET /api/shows/tonight" in project.map(routes=True).render()
    main = "from app import shows\napp.include_router(shows.router, prefix='/v2')\n"
    write(tmp_path / "project0", {"app/main.py": main})
    assert "GET /v2/shows/tonight" in project.map(routes=True).render()


def test_the_list_can_be_narrowed_and_says_what_it_left_out(make, tmp_path):
    many = "".join(f"@app.get('/a/item{n}')\ndef f{n}(): ...\n" for n in range(200))
    project = make({"a.py": many + "@app.get('/b')\ndef b(): ...\n"})
    reply = project.map(routes=True, budget=500)
    assert reply.tokens <= 500
    shown = reply.items[0].text.count("\n") + 1
    assert f"{201 - shown} of 201 routes" in reply.notices[-1]
    done = run("--root", tmp_path / "project0", "map", "-b", "--routes", "/b")
    assert done.stdout.strip() == "a.py\nGET /b b"
    assert "No routes found" in project.map("/c", routes=True).notices[0]
    with pytest.raises(UsageError):
        project.map(routes=True, focus="b")
