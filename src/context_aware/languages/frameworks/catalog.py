"""What tells a map that a project is built on a framework, where it starts and what it stores."""

import re
from collections.abc import Iterable

from context_aware.model.facts import Symbol

# How each is spelled in a manifest or an import. Those of servers come first.
_FRAMEWORKS = {
    "Rails": r"rails$",
    "Sinatra": r"sinatra$",
    "Laravel": r"laravel/framework$|Illuminate\b",
    "Symfony": r"symfony/framework-bundle$",
    "Django": r"django(\.|$)",
    "Django REST framework": r"djangorestframework$|rest_framework\b",
    "Flask": r"flask$",
    "FastAPI": r"fastapi(\.|$)",
    "Spring": r"org\.springframework\b",
    "ASP.NET Core": r"Microsoft\.AspNetCore\b",
    "Express": r"express$",
    "Fastify": r"fastify$",
    "Koa": r"koa$",
    "Hono": r"hono$",
    "NestJS": r"@nestjs/",
    "Gin": r"github\.com/gin-gonic/gin$",
    "Echo": r"github\.com/labstack/echo\b",
    "Fiber": r"github\.com/gofiber/fiber\b",
    "chi": r"github\.com/go-chi/chi\b",
    "gorilla/mux": r"github\.com/gorilla/mux$",
    "Next.js": r"next(/|$)",
    "Nuxt": r"nuxt$",
    "SvelteKit": r"@sveltejs/kit$",
    "Angular": r"@angular/core$",
    "React": r"react$",
    "Vue": r"vue$",
    "Hotwire": r"@hotwired/|turbo-rails$",
    "Android": r"android\.app\b",
    "Jetpack Compose": r"androidx\.compose\b",
    "SwiftUI": r"SwiftUI$",
    "SQLAlchemy": r"sqlalchemy(\.|$)",
    "JPA": r"(jakarta|javax)\.persistence\b",
    "Entity Framework": r"Microsoft\.EntityFrameworkCore\b",
    "Prisma": r"@prisma/client$",
    "TypeORM": r"typeorm$",
    "GORM": r"gorm\.io/gorm$",
    "Room": r"androidx\.room\b",
}
_ANY_FRAMEWORK = re.compile(
    "|".join(f"(?P<f{at}>{each})" for at, each in enumerate(_FRAMEWORKS.values())), re.IGNORECASE
)

# Files that a framework starts, though they have no `main`.
is_started = re.compile(
    r"(?:^|/)(?:config\.ru|artisan|public/index\.php|[aw]sgi\.py|manage\.py|Program\.cs"
    r"|MainActivity\.(?:kt|java))$"
).search
START_DECORATORS = ("@main", "@UIApplicationMain")
# Where types that are stored or passed around are kept, by the name of a folder or a file.
MODEL_PLACES = frozenset({"model", "models", "entity", "entities", "domain"})
MODEL_WORDS = ("entity", "tablename")  # files with these may have some, wherever they are
_MODEL_BASES = frozenset({"ApplicationRecord", "Authenticatable", "Model", "SQLModel"})
_has_model_decorator = re.compile(r"[@\[](?:Entity|Table|Model|Document)\b").match
is_schema = re.compile(r"(?:^|/)(?:db/schema\.rb|(?:schema|structure)\.(?:sql|prisma))$").search


def framework_of(name: str) -> str:
    """Of a dependency or an imported module; empty if it is none that we know."""
    found = _ANY_FRAMEWORK.match(name)
    return list(_FRAMEWORKS)[int((found.lastgroup or "")[1:])] if found else ""


def in_order(frameworks: Iterable[str]) -> list[str]:
    return sorted(set(frameworks), key=list(_FRAMEWORKS).index)


def is_stored(symbol: Symbol, members: Iterable[str]) -> bool:
    """Whether a class is marked as a table's row."""
    bases = {each.partition(".^")[0].rpartition(".")[2] for each in symbol.bases}
    is_marked = any(map(_has_model_decorator, symbol.decorators)) or "__tablename__" in members
    return is_marked or not bases.isdisjoint(_MODEL_BASES)
