"""Runs the queries of two ORMs through rewriteQuery, and on the schema `permitted`, and compares the rows."""

import datetime
import json
import os
import sys
import types
import urllib.request

import django
import psycopg
import sqlalchemy as sa
from django.conf import settings
from sqlalchemy.dialects.postgresql import JSONB

URL = sys.argv[1]
DATABASE = psycopg.conninfo.conninfo_to_dict(URL)
rewriting = False


def rewrite(sql):
    given = {"metalake": os.environ["PRECEPT_METALAKE"], "sql": sql, "defaultCatalog": DATABASE["dbname"], "defaultSchema": "public"}
    body = {"query": "query($i: RewriteQueryInput!) { rewriteQuery(input: $i) { sql } }", "variables": {"i": given}}
    headers = {"Content-Type": "application/json", "Authorization": "Bearer " + os.environ["PRECEPT_TOKEN"]}
    answer = json.load(urllib.request.urlopen(urllib.request.Request(os.environ["PRECEPT_URL"] + "/graphql", json.dumps(body).encode(), headers)))
    assert "errors" not in answer, (sql, answer)
    return answer["data"]["rewriteQuery"]["sql"]


def intercept(kind):
    """Takes over the last step before the wire, where the driver has put in its $1 or its literals."""
    send = kind._execute_send

    def send_rewritten(cursor, query, **options):
        if rewriting:
            query.query = rewrite(bytes(query.query).decode()).encode()
        return send(cursor, query, **options)

    kind._execute_send = send_rewritten


intercept(psycopg.Cursor)
intercept(psycopg.ClientCursor)


def alchemy_queries():
    people = sa.Table("people", sa.MetaData(), sa.Column("id", sa.Integer, primary_key=True), sa.Column("email", sa.Text), sa.Column("note", sa.Text),
                      sa.Column("born", sa.Date), sa.Column("mood", sa.Enum("sad", "glad", name="mood")), sa.Column("doc", JSONB))
    orders = sa.table("orders", sa.column("person_id"), sa.column("amount"))
    engine = sa.create_engine(URL.replace("postgres:", "postgresql+psycopg:", 1), connect_args={"options": "-c search_path=permitted,public", "prepare_threshold": None})
    connection = engine.connect()
    everyone = sa.select(people).order_by(people.c.id)
    for statement in [
        everyone.where(people.c.id == 4),
        everyone.where(people.c.id.in_([2, 3, 4])).limit(5).offset(1),
        everyone.where(people.c.note.icontains("2%", autoescape=True)),
        everyone.where(people.c.born.between(datetime.date(1992, 1, 1), datetime.date(2001, 1, 1))),
        everyone.where(people.c.mood == "sad"),
        everyone.where(people.c.doc["k"].as_integer() == 2),
        everyone.where(people.c.note.match("cat")),
        everyone.where(sa.exists().where(orders.c.person_id == people.c.id)),
        sa.select(people, sa.func.sum(orders.c.amount)).outerjoin(orders, orders.c.person_id == people.c.id).group_by(people.c.id).order_by(people.c.id),
        sa.select(sa.func.count()).select_from(everyone.subquery()),
    ]:
        yield lambda: connection.execute(statement).all()


def django_queries():
    sys.modules["shop"] = types.ModuleType("shop")
    sys.modules["shop"].__path__ = [os.getcwd()]
    settings.configure(USE_TZ=True, INSTALLED_APPS=["shop"], DATABASES={"default": {
        "ENGINE": "django.db.backends.postgresql", "NAME": DATABASE["dbname"], "USER": DATABASE["user"], "PASSWORD": DATABASE["password"],
        "HOST": DATABASE["host"], "PORT": DATABASE["port"], "OPTIONS": {"options": "-c search_path=permitted,public"}}})
    django.setup()
    from django.contrib.postgres.search import SearchQuery, SearchVector
    from django.db import models

    class Person(models.Model):
        email, note, born, doc = models.TextField(), models.TextField(), models.DateField(), models.JSONField()
        Meta = type("Meta", (), {"app_label": "shop", "db_table": "people", "ordering": ["id"]})

    class Order(models.Model):
        person, amount = models.ForeignKey(Person, models.CASCADE), models.DecimalField()
        Meta = type("Meta", (), {"app_label": "shop", "db_table": "orders", "ordering": ["id"]})

    people = Person.objects
    for selection in [
        people.filter(pk=4),
        people.filter(pk__in=[2, 3, 4])[:21],
        people.filter(note__icontains="2%"),
        people.filter(born__year__gte=1999, email__isnull=True),
        people.filter(doc__k=2),
        people.filter(doc__has_key="k", note__regex=r"^\d%"),
        people.annotate(words=SearchVector("note", config="english")).filter(words=SearchQuery("cats", config="english")),
        people.filter(models.Exists(Order.objects.filter(person=models.OuterRef("pk")))),
        people.annotate(total=models.Sum("order__amount")).filter(total__gt=100).order_by("id"),
        Order.objects.select_related("person").filter(person__id__lt=5),
    ]:
        yield lambda: [{name: value for name, value in vars(row).items() if name != "_state"} for row in selection.all()]
    yield people.count
    yield lambda: people.filter(pk=2).exists()


count = 0
for queries in alchemy_queries(), django_queries():
    for query in queries:
        wanted = query()
        rewriting = True
        got = query()
        rewriting = False
        assert wanted and got == wanted, (count, got, wanted)
        count += 1
print(count, "queries gave the permitted rows")
