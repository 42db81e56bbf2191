"""Runs the statements of `ringtail query --spark`: spark-submit spark_driver.py REQUESTS.

Each line of REQUESTS is a statement, as a JSON string. An answer is some lines of standard output,
each a record separator and JSON: {"columns": [[NAME, FORM]...]} and a list of texts for each row,
if it has a result, and last {"end": true} or {"error": MESSAGE}. One "end" says that Spark is up.
"""

from __future__ import annotations

import importlib
import json
import math
import sys
from typing import Any

NUMBERS = ("byte", "short", "integer", "long", "float", "double", "decimal")
NESTED = ("array", "map", "struct")


def send(value: object, flush: bool = True) -> None:
    print("\x1e" + json.dumps(value), flush=flush)


def form_of(type_name: str) -> str:
    if type_name in NUMBERS:
        return "number"
    return "json" if type_name in (*NESTED, "boolean") else "text"


def spelled(text: str | None, form: str) -> str | None:
    """Numbers that are not finite are spelled as DuckDB does."""
    if text is not None and form == "number" and not math.isfinite(float(text)):
        return str(float(text))
    return text


def answer(result: Any) -> None:
    types = [field.dataType.typeName() for field in result.schema]
    if not types:
        return
    forms = [form_of(name) for name in types]
    # By place, since names may repeat.
    texts = result.toDF(*(f"c{place}" for place in range(len(types)))).selectExpr(
        *(f"to_json(c{place})" if name in NESTED else f"CAST(c{place} AS STRING)"
          for place, name in enumerate(types)))
    rows = texts.toLocalIterator(prefetchPartitions=True)
    row = next(rows, None)
    send({"columns": list(zip(result.columns, forms))})
    while row is not None:
        send([spelled(text, form) for text, form in zip(row, forms)], flush=False)
        row = next(rows, None)


def main() -> None:
    spark = importlib.import_module("pyspark.sql").SparkSession.builder.getOrCreate()
    # The error goes to the user once, and not also to the log.
    importlib.import_module("pyspark.logger").PySparkLogger.getLogger(
        "SQLQueryContextLogger").disabled = True
    with open(sys.argv[1], encoding="utf-8") as requests:
        send({"end": True})
        for line in requests:
            try:
                answer(spark.sql(json.loads(line)))
                send({"end": True})
            except Exception as error:
                send({"error": str(error).split("\n\tat ")[0].split(";\n")[0].strip()})
    spark.stop()


if __name__ == "__main__":
    main()
