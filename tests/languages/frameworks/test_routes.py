"""Each framework's routes, as `map --routes` lists them."""

from textwrap import dedent

import pytest


@pytest.fixture
def check(make):
    def compare(files, expected):
        reply = make(files).map(routes=True, budget=20_000, format="brief")
        lines = [line for item in reply.items for line in item.text.split("\n")]
        assert sorted(lines) == sorted(dedent(expected).strip().split("\n"))

    return compare


def test_flask(check):
    check(
        """
        --- shop/__init__.py
        from flask import Flask
        from . import carts, orders
        def create_app():
            app = Flask(__name__)
            @app.route("/ping")
            def ping(): ...
            app.register_blueprint(carts.bp)
            app.register_blueprint(orders.bp, url_prefix="/v2/orders")
            app.add_url_rule("/stock", view_func=carts.Stock.as_view("stock"))
        --- shop/carts.py
        from flask import Blueprint
        bp = Blueprint("carts", __name__, url_prefix="/carts")
        @bp.route("/<int:id>", methods=("GET", "POST"))
        def cart(id): ...
        class Stock: ...
        --- shop/orders.py
        from unittest import mock
        from flask import Blueprint
        bp = Blueprint("orders", __name__, url_prefix="/orders")
        @bp.delete("/<id>")
        @mock.patch("shop.carts")
        def cancel(id): ...
        --- tests/test_shop.py
        @app.route("/only-in-a-test")
        def stand_in(): ...
        """,
        """
        GET /ping create_app.ping
        * /stock Stock
        GET|POST /carts/<int:id> cart
        DELETE /v2/orders/<id> cancel
        """,
    )


def test_fastapi_adds_up_prefixes_and_reads_constants(check):
    check(
        """
        --- app/config.py
        ROOT = "/api"
        class Settings:
            API: str = f"{ROOT}/v1"
        settings = Settings()
        --- app/main.py
        from fastapi import FastAPI
        from app.config import settings
        from app.users import router as users
        app = FastAPI()
        app.include_router(users, prefix=settings.API)
        app.include_router(users, prefix=tenant())
        --- app/users.py
        from fastapi import APIRouter
        router = APIRouter(prefix="/users")
        @router.get("")
        async def everyone(): ...
        """,
        """
        GET /api/v1/users everyone
        GET /${}/users everyone
        """,
    )


def test_django(check):
    check(
        r"""
        --- site/urls.py
        from django.urls import include, path
        from blog.api import router
        urlpatterns = [
            path("blog/", include("blog.urls", namespace="blog")),
            path("api/", include(router.urls)),
            path("admin/", admin.site.urls),
        ]
        --- blog/urls.py
        from . import views
        drafts = [path("new/", login_required(views.draft))]
        urlpatterns = [
            re_path(r"^(?P<year>\d{4})/feed\.xml$", views.Feed.as_view()),
            path("<slug>/", include([path("edit/", views.edit)])),
            path("drafts/", include((drafts, "drafts"))),
        ]
        --- blog/views.py
        class Feed: ...
        def edit(request): ...
        def draft(request): ...
        --- blog/api.py
        from rest_framework import mixins, viewsets
        class PostViewSet(mixins.ListModelMixin, viewsets.GenericViewSet):
            def destroy(self, request, pk): ...
            @action(detail=True, methods=["post"], url_path="send-out")
            def publish(self, request, pk): ...
        router = SimpleRouter()
        router.register(r"posts", PostViewSet)
        """,
        """
        * /admin/ line 6: admin.site.urls
        * /blog/<year>/feed.xml Feed
        * /blog/<slug>/edit/ edit
        * /blog/drafts/new/ draft
        GET /api/posts/ PostViewSet
        DELETE /api/posts/<pk>/ PostViewSet.destroy
        POST /api/posts/<pk>/send-out/ PostViewSet.publish
        """,
    )


def test_express(check):
    check(
        """
        --- app.js
        const express = require('express')
        const shows = require('./shows')
        import { makeAdmin } from './admin'
        const site = express()
        site.use(express.json())
        site.use('/api/shows', auth, shows)
        site.use('/seats', require('./seats'))
        site.use('/admin', makeAdmin())
        site.get('/ping', (req, res) => res.send('ok'))
        site.get('port')
        api.get('/elsewhere', options)
        --- shows.js
        const controller = require('./controller')
        const r = require('express').Router()
        r.route('/:id').get(controller.show).put(auth, guard(controller.change))
        module.exports = r
        --- seats.js
        const router = require('express').Router()
        function book() {}
        router.post(['/', '/new'], book)
        module.exports = router
        --- admin.ts
        export function makeAdmin() {
          const router = Router()
          router.delete('/cache', clear)
          return router
        }
        function clear() {}
        --- controller.js
        exports.show = function (req, res) {}
        exports.change = async (req, res) => {}
        """,
        """
        GET /ping line 9
        GET /api/shows/:id show
        PUT /api/shows/:id change
        POST /seats/ book
        POST /seats/new book
        DELETE /admin/cache clear
        """,
    )


def test_fastify_and_koa(check):
    check(
        """
        --- server.js
        import { users } from './users'
        fastify.register(users, { prefix: '/v1' })
        const router = new Router({ prefix: '/koa' })
        router.get('/a', function (ctx) {})
        --- users.js
        export async function users(fastify) {
          fastify.route({ method: 'POST', url: '/users', handler: add })
        }
        function add() {}
        """,
        """
        GET /koa/a line 4
        POST /v1/users add
        """,
    )


def test_nest(check):
    check(
        """
        --- src/main.ts
        import { NestFactory } from '@nestjs/core'
        async function bootstrap() { app.setGlobalPrefix('api') }
        --- src/cats/cats.controller.ts
        import { Controller, Get, Post } from '@nestjs/common'
        enum Paths { Cats = 'cats' }
        @Controller(Paths.Cats)
        export class CatsController {
          @Get(':id')
          @Auth()
          one() {}
          @Post()
          add() {}
        }
        @Controller({ path: 'dogs', version: '1' })
        export class DogsController {
          @All() any() {}
        }
        """,
        """
        GET /api/cats/:id CatsController.one
        POST /api/cats CatsController.add
        * /api/dogs DogsController.any
        """,
    )


def test_routes_by_path_need_their_framework(check):
    check(
        """
        --- web/package.json
        {"dependencies": {"next": "15"}}
        --- web/app/(shop)/items/[id]/route.ts
        export async function GET() {}
        export const DELETE = guard(async () => {})
        --- web/app/page.tsx
        export default function Home() {}
        --- web/pages/api/login.ts
        const logIn = () => {}
        export default logIn
        --- web/pages/_app.tsx
        export default function App() {}
        --- nuxt/package.json
        {"devDependencies": {"nuxt": "3"}}
        --- nuxt/server/api/cart/index.post.ts
        export default defineEventHandler(() => {})
        --- plain/package.json
        {"dependencies": {"react": "19"}}
        --- plain/pages/About.tsx
        export default function About() {}
        """,
        """
        GET /items/[id] GET
        DELETE /items/[id] DELETE
        GET / Home
        * /api/login logIn
        POST /api/cart
        """,
    )


def test_spring(check):
    check(
        """
        --- src/main/java/shop/Orders.java
        package shop;
        @RestController
        @RequestMapping(Paths.API + "/orders")
        class Orders {
          @GetMapping({"", "/all"}) void all() {}
          @RequestMapping(value = "/{id}", method = {RequestMethod.PUT, RequestMethod.PATCH})
          void change(int id) {}
          @PostMapping void add() {}
        }
        --- src/main/java/shop/Paths.java
        package shop;
        class Paths { static final String API = "/api"; }
        --- src/main/java/shop/Stock.java
        package shop;
        @FeignClient("stock")
        interface Stock { @GetMapping("/stock") int count(); }
        --- src/main/kotlin/shop/Carts.kt
        package shop

        @RequestMapping("/carts")
        class Carts {
            @DeleteMapping(path = ["/{id}"])
            fun drop(id: Int) {
            }
        }
        """,
        """
        GET /api/orders all
        GET /api/orders/all all
        PUT|PATCH /api/orders/{id} change
        POST /api/orders add
        DELETE /carts/{id} drop
        """,
    )


def test_aspnet(check):
    check(
        """
        --- Base.cs
        namespace Shop;
        [Route("api/[controller]")]
        public class Base : ControllerBase {}
        --- OrdersController.cs
        namespace Shop;
        public class OrdersController : Base {
          [HttpGet("{id:int}", Name = "One")] public void One(int id) {}
          [HttpPost, Route("[action]")] public void CancelAsync() {}
          [HttpGet("~/health")] public void Health() {}
          public void Helper() {}
        }
        --- HomeController.cs
        public class HomeController : Controller {
          public HomeController() {}
          public void About() {}
          [HttpPost] public void Contact() {}
          [NonAction] public void Hidden() {}
          void Private() {}
        }
        --- Program.cs
        var todos = app.MapGroup("/todos").RequireAuthorization();
        todos.MapGet("/{id}", Todos.Find);
        app.MapPost("/echo", (string text) => text);
        static class Todos { public static void Find(int id) {} }
        """,
        """
        GET /api/Orders/{id:int} One
        POST /api/Orders/Cancel CancelAsync
        GET /health Health
        * /Home/About About
        POST /Home/Contact Contact
        GET /todos/{id} Todos.Find
        POST /echo line 3
        """,
    )


def test_rails(check):
    check(
        """
        --- config/routes.rb
        Rails.application.routes.draw do
          root "shows#index"
          get "on/:day" => "shows#index", as: :day
          resources :shows do
            post :cancel, on: :member
            collection do
              get :sold_out
            end
            resources :seats, only: %i[index update], shallow: true
          end
          namespace :admin, path: "staff" do
            resource :category, only: :show
          end
          scope "/v2" do
            draw :extra
          end
        end
        --- config/routes/extra.rb
        match "shows", to: "shows#index", via: [:get, :post]
        --- app/controllers/shows_controller.rb
        class ShowsController
          def index; end
          def cancel; end
          def sold_out; end
        end
        --- app/controllers/seats_controller.rb
        class SeatsController
          def index; end
          def update; end
        end
        --- app/controllers/admin/categories_controller.rb
        class Admin::CategoriesController
          def show; end
        end
        """,
        """
        GET / index
        GET /on/:day index
        GET /shows index
        GET|POST /v2/shows index
        POST /shows/:id/cancel cancel
        GET /shows/sold_out sold_out
        GET /shows/:show_id/seats index
        PATCH|PUT /seats/:id update
        GET /staff/category show
        """,
    )


def test_laravel(check):
    check(
        r"""
        --- routes/api.php
        <?php
        use App\Songs;
        Route::prefix('v1')->middleware('auth')->group(function () {
            Route::apiResource('albums.songs', Songs::class)->except('destroy');
            Route::group(['prefix' => 'me'], fn () => Route::post('play', App\Play::class));
        });
        --- routes/web.php
        <?php
        use App\Songs;
        Route::get('/top/{count?}', [Songs::class, 'index'])->name('top');
        Route::controller(Songs::class)->group(function () { Route::put('a', 'show'); });
        Route::match(['get', 'post'], 'b', 'App\Songs@show');
        Route::prefix('staff')->group(base_path('routes/staff.php'));
        --- routes/staff.php
        <?php
        Route::get('ping', function () { return 1; });
        --- app/Songs.php
        <?php
        namespace App;
        class Songs { function index() {} function show() {} function destroy() {} }
        --- app/Play.php
        <?php
        namespace App;
        class Play { function __invoke() {} }
        """,
        """
        GET /api/v1/albums/{id}/songs index
        GET /api/v1/albums/{id}/songs/{id} show
        POST /api/v1/me/play __invoke
        GET /top/{count?} index
        PUT /a show
        GET|POST /b show
        GET /staff/ping line 2
        """,
    )


def test_go(check):
    check(
        """
        --- go.mod
        module shop
        --- main.go
        package main
        import ("net/http"; "shop/users")
        type server struct{}
        func (s *server) list() {}
        func probe() {}
        func plain(s *server) {
            api := http.NewServeMux()
            api.Handle("GET /items/{id}", auth(http.HandlerFunc(s.list)))
            ready := probe()
            mux.Handle("/static/", ready)
            mux.Handle("/api/", http.StripPrefix("/api", api))
            http.Post("/other", kind, body)
        }
        func gin(s *server) {
            g := r.Group("/v1")
            g.POST("/a", s.list)
            users.Register(g)
            g = r.Group("/v2")
            g.Group("/x").PUT("/b", s.list)
        }
        func chi(s *server) {
            r.Route("/c", func(r chi.Router) {
                r.With(auth).Get("/{id}", s.list)
                r.Mount("/admin", admin())
            })
        }
        func admin() { r.Delete("/cache", func(w, r) {}) }
        func gorilla(s *server) {
            sub := r.PathPrefix("/g").Subrouter()
            sub.HandleFunc("/d", s.list).Methods(http.MethodGet, "HEAD")
        }
        --- users/users.go
        package users
        import "github.com/gin-gonic/gin"
        func Register(g *gin.RouterGroup) { g.GET("/users", auth, all) }
        func all() {}
        """,
        """
        GET /api/items/{id} server.list
        * /static/{rest...} probe
        * /api/{rest...} line 11: api
        POST /v1/a server.list
        GET /v1/users all
        PUT /v2/x/b server.list
        GET /c/{id} server.list
        DELETE /c/admin/cache line 27
        GET|HEAD /g/d server.list
        """,
    )


def test_routers_that_are_mounted_on_each_other_end(make):
    lines = [f"r{a}.include_router(r{b}, prefix='/{b}')" for a in range(12) for b in range(12)]
    project = make({"a.py": "\n".join([*lines, "@r0.get('/x')", "def f(): ..."])})
    assert "/x f" in project.map(routes=True).items[0].text
