"""Times TPC-H from MinIO on loopback in minispark, DuckDB and Sail, and compares their answers.

    PYTHONPATH=tests/storage:tests/support s3_scan.py DATA [--runs N]

DATA is as for tpc.py. Query 23 reads every column of lineitem. It needs tpc.py's packages, pysail,
duckdb-extension-httpfs, and tests/storage/install_servers.sh. No engine keeps data between queries.
"""

import argparse
import os
import socket
import sys
from pathlib import Path

from pyarrow import fs

import tpc
from paths import MINISPARK
from servers import Minio, Server, free_port
from waiting import wait_until


def upload(data: Path, minio: Minio) -> tpc.Tables:
    files = sorted(data.resolve().glob("*.parquet"))
    for file in files:
        fs.copy_files(str(file), f"bucket/{file.name}", destination_filesystem=minio.client)
    return {file.stem: f"s3://bucket/{file.name}" for file in files}


def time_sail(tables: tpc.Tables, queries: list[str], runs: int) -> list[tpc.Timing]:
    port = free_port()

    def is_listening() -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with Server() as sail:
        command = Path(sys.executable).with_name("sail")
        sail.launch(command, "spark", "server", "--ip=127.0.0.1", f"--port={port}")
        wait_until(is_listening)
        return tpc.time_remote(f"sc://127.0.0.1:{port}", tables, queries, runs)


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--runs", type=int, default=2)
    args = parser.parse_args()

    with Minio() as minio:
        tables = upload(args.data, minio)
        endpoint = f"127.0.0.1:{minio.port}"
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            del os.environ[name]
        os.environ |= {
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_ACCESS_KEY_ID": minio.access_key,
            "AWS_SECRET_ACCESS_KEY": minio.secret_key,
            "AWS_REGION": minio.region,
            "AWS_ENDPOINT_URL": f"http://{endpoint}",
            "AWS_ALLOW_HTTP": "true",
        }
        db = tpc.open_duckdb("tpch", "httpfs")
        db.execute(
            f"CREATE SECRET (TYPE s3, KEY_ID '{minio.access_key}', SECRET '{minio.secret_key}', "
            f"REGION '{minio.region}', ENDPOINT '{endpoint}', URL_STYLE 'path', USE_SSL false);"
            "SET enable_external_file_cache = false; SET parquet_metadata_cache = true;"
            "SET enable_http_metadata_cache = true"
        )
        columns = db.read_parquet(tables["lineitem"]).columns
        # The filter keeps the answer from coming out of the footer.
        scan = ", ".join(f"max({column})" for column in columns)
        queries = [
            *tpc.queries_of(db, "tpch"),
            f"SELECT {scan} FROM lineitem WHERE l_partkey % 7 > 0",
        ]
        expected = tpc.time_duckdb(db, tables, queries, args.runs)
        db.close()
        ours = f"{MINISPARK} sql --master local[*]"
        engines = {
            "minispark": tpc.time_command(ours, tables, queries, args.runs),
            "Sail": time_sail(tables, queries, args.runs),
        }
    return tpc.report(expected, engines)


if __name__ == "__main__":
    raise SystemExit(main())
