from typing import Any


class SQLContext:
    """Spark 1's way to SQL, which many scripts still take. The rest is its session's."""

    def __init__(self, session: Any) -> None:
        self.sparkSession = session
        self.setConf, self.getConf = session.conf.set, session.conf.get
        self.registerFunction = session.udf.register
        self.dropTempTable = session.catalog.dropTempView

    def __getattr__(self, name: str) -> Any:
        session = object.__getattribute__(self, "sparkSession")
        return getattr(session.catalog if hasattr(session.catalog, name) else session, name)

    def registerDataFrameAsTable(self, df: Any, tableName: str) -> None:
        df.createOrReplaceTempView(tableName)

    def tables(self, dbName: str | None = None) -> Any:
        return self.sparkSession.sql(f"SHOW TABLES IN `{dbName}`" if dbName else "SHOW TABLES")

    def tableNames(self, dbName: str | None = None) -> list[str]:
        return [row.tableName for row in self.tables(dbName).collect()]
