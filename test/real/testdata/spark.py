"""Runs each statement of a JSON list on standard input in a local Spark, and prints their rows, with the values as text."""

import json
import sys
import tempfile

from pyspark.sql import SparkSession

settings = {
    "spark.master": "local[1]", "spark.ui.enabled": "false", "spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1",
    "spark.sql.warehouse.dir": tempfile.mkdtemp(), "spark.sql.session.timeZone": "Pacific/Kiritimati", "spark.sql.shuffle.partitions": "1",
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -Duser.name=sam",
}
spark = SparkSession.builder.config(map=settings).getOrCreate()
json.dump([[list(row) for row in spark.sql(statement).collect()] for statement in json.load(sys.stdin)], sys.stdout)
