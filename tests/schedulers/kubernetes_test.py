"""deploy/kubernetes/ on a real API server, and its pods as plain processes."""

import base64
import itertools
import json
import os
import re
import signal
import sys
from pathlib import Path

from hosts import BUILD, COUNTS, GATEWAY, ROOT, TEXT, ServersCase, run
from pods import Pod
from waiting import wait_until

TOOLS = Path(os.environ["CACHE"]) / "kubernetes/bin"
SERVICES = "198.19.0.0/24"
GIB = 1 << 30
# A shuffle, a Python function and a table.
CLIENT = """
from pyspark.sql import SparkSession, functions as F
spark = SparkSession.builder.getOrCreate()
half = F.udf(lambda n: n // 2, "long")
spark.range(1000).groupBy(half("id").alias("k")).count().write.mode("append").saveAsTable("t")
print(spark.table("t").count())
"""
# It shuffles once, and reads that again after the file "go" appears.
PATIENT_JOB = """
import os, time
from pyspark import SparkContext
sums = SparkContext.getOrCreate().range(100, numSlices=8).map(lambda n: (n % 4, n)).reduceByKey(max)
print(sorted(sums.values().collect()), flush=True)
open("shuffled", "w").close()
while not os.path.exists("go"):
    time.sleep(0.05)
print(sorted(sums.values().collect()))
"""

_serial = itertools.count()


class KubernetesTest(ServersCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        base = cls.base
        (base / "deploy").symlink_to(ROOT / "deploy")
        cls.environment = {"PATH": f"{TOOLS}:{BUILD}/bin:{os.environ['PATH']}", "HOME": str(base)}
        cls.start_server("etcd", TOOLS / "etcd", f"--data-dir={base}/etcd")
        run("openssl", "genrsa", "-out", base / "accounts.key")
        token = os.urandom(16).hex()
        (base / "users.csv").write_text(f"{token},admin,1,system:masters\n")
        flags = (
            f"--etcd-servers=http://127.0.0.1:2379 --bind-address=127.0.0.1 --cert-dir={base} "
            f"--advertise-address={GATEWAY} --service-cluster-ip-range={SERVICES} "
            f"--token-auth-file={base}/users.csv --service-account-issuer=test "
            f"--service-account-key-file={base}/accounts.key "
            f"--service-account-signing-key-file={base}/accounts.key"
        )
        cls.start_server("apiserver", TOOLS / "kube-apiserver", *flags.split())
        wait_until((base / "apiserver.key").exists)
        for words in (
            "set-cluster c --server=https://127.0.0.1:6443 --certificate-authority=apiserver.crt",
            f"set-credentials admin --token={token}",
            "set-context c --cluster=c --user=admin --namespace=spark",
            "use-context c",
        ):
            cls.kubectl("config", *words.split())
        wait_until(lambda: cls.kubectl("get", "--raw=/readyz", check=False).stdout == "ok")
        cls.kubectl("create", "namespace", "spark")
        cls.kubectl("label", "namespace", "spark", "pod-security.kubernetes.io/enforce=restricted")
        cls.kubectl("create", "serviceaccount", "default")

        manual = (ROOT / "docs/kubernetes.md").read_text()
        [steps] = re.findall(r"```sh\n([^`]*kubectl apply[^`]*)```", manual)
        run("sh", "-ec", steps, env=cls.environment, cwd=base)
        cls.services = cls.get("services")["items"]
        run("ip", "route", "add", SERVICES, "dev", "switch")
        names = [f"{s['spec']['clusterIP']} {s['metadata']['name']}\n" for s in cls.services]
        (base / "hosts").write_text("127.0.0.1 localhost\n" + "".join(names))
        run("mount", "--bind", base / "hosts", "/etc/hosts")
        cls.addClassCleanup(run, "umount", "/etc/hosts")

    @classmethod
    def kubectl(cls, *words, **options):
        return run("kubectl", *words, env=cls.environment, cwd=cls.base, **options)

    @classmethod
    def get(cls, *what):
        return json.loads(cls.kubectl("get", "--output=json", *what).stdout)

    def setUp(self):
        self.routes = {}
        self.data = self.base / "minispark-data"
        self.addCleanup(run, "rm", "-rf", self.data)

    def launch(self, component, change=lambda container: None):
        """What the Deployment's controller would do for one more replica."""
        template = self.get(f"deployment/minispark-{component}")["spec"]["template"]
        template["metadata"]["name"] = f"{component}-{next(_serial)}"
        change(template["spec"]["containers"][0])
        wanted = json.dumps({"apiVersion": "v1", "kind": "Pod", **template})
        made = json.loads(self.kubectl("create", "-f-", "--output=json", input=wanted).stdout)
        pod = Pod(made, self.base, lambda name: self.get(f"secret/{name}"))
        pod.labels = made["metadata"]["labels"]
        self.addCleanup(pod.close)
        return pod

    def ready(self, pod):
        """Waits for it, and does what kube-proxy then would."""
        pod.await_ready()
        for service in (each["spec"] for each in self.services):
            if service["selector"].items() <= pod.labels.items():
                [port] = service["ports"]
                source = f"ip daddr {service['clusterIP']} tcp dport {port['port']}"
                self.routes[source] = f"{source} dnat to {pod.host.ip}:{port['targetPort']};"
        rules = " ".join(self.routes.values())
        run(
            "nft",
            "add table ip proxy; delete table ip proxy; table ip proxy { "
            f"chain pods {{ type nat hook prerouting priority -100; {rules} }}; "
            f"chain own {{ type nat hook output priority -100; {rules} }}; "
            "chain back { type nat hook postrouting priority 100; ct status dnat masquerade; }; }",
        )
        return pod

    def start(self, *components):
        return [self.ready(self.launch(component)) for component in components]

    def workers_seen_by(self, pod):
        asked = pod.execute("minispark", "cluster", "status", "--json", check=False)
        return json.loads(asked.stdout)["workers"] if asked.returncode == 0 else []

    def query(self, server):
        url = server.execute("minispark", "connect", "url").stdout.strip()
        client = {"SPARK_REMOTE": url, "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH": "connect.crt"}
        return int(run(sys.executable, "-c", CLIENT, env=client, cwd=self.base).stdout)

    def test_the_manifests_are_strictly_valid(self):
        check = ("create", "--namespace=default", "--dry-run=server", "--validate=strict", "-f")
        self.kubectl("--warnings-as-errors", *check, "deploy/kubernetes/")
        misspelled = (
            (ROOT / "deploy/kubernetes/master.yaml").read_text().replace("liveness", "life")
        )
        self.assertIn("lifeProbe", self.kubectl(*check, "-", input=misspelled, check=False).stderr)

    def test_the_numbers_fit_each_other(self):
        workers = self.get("deployment/minispark-worker")["spec"]
        pod = workers["template"]["spec"]
        [worker] = pod["containers"]
        drain = int(re.search(r"--drain-timeout=(\d+)", str(worker["command"]))[1])
        self.assertLess(drain, pod["terminationGracePeriodSeconds"])
        cores = workers["replicas"] * int(worker["resources"]["limits"]["cpu"])
        [server] = self.get("deployment/minispark-connect")["spec"]["template"]["spec"][
            "containers"
        ]
        self.assertIn(f"--conf=spark.default.parallelism={cores}", server["command"])

    def test_pyspark_is_served_while_pods_come_and_go(self):
        # In the worst order.
        server, first, master = map(self.launch, ("connect", "worker", "master"))
        for pod in (master, first, server):
            self.ready(pod)
        [second] = self.start("worker")
        self.assertEqual(self.query(server), 500)

        self.assertEqual(master.delete(), 0)
        self.assertTrue(first.passes("livenessProbe"))
        [master] = self.start("master")
        wait_until(lambda: len(self.workers_seen_by(server)) == 2)
        self.assertEqual(first.delete(), 0)
        self.assertNotIn("have not moved away", first.log())
        self.assertEqual(self.query(server), 1000)

        url = server.execute("minispark", "connect", "url").stdout.strip()
        token = base64.b64decode(self.get("secret/minispark-secrets")["data"]["token"]).decode()
        for pod in (server, second, master):
            self.assertTrue(pod.passes("livenessProbe"))
            self.assertEqual(pod.delete(), 0, pod.log())
            self.assertNotIn(url.rpartition("=")[2], pod.log())
            self.assertNotIn(token.strip(), pod.log())
        self.assertEqual(len(server.log().splitlines()), 2, server.log())

    def test_a_worker_obeys_its_limits(self):
        def shrink(container):
            container["resources"] = {"limits": {"cpu": "500m", "memory": "1Gi"}}

        _, usual = self.start("master", "worker")
        self.ready(self.launch("worker", shrink))
        sizes = sorted((w["cores"], w["memory"]) for w in self.workers_seen_by(usual))
        self.assertEqual(
            sizes, [(1, GIB * 3 // 4), (min(2, len(os.sched_getaffinity(0))), 3 * GIB)]
        )
        (self.data / "in").write_text(TEXT)
        job = ("minispark", "submit", f"{BUILD}/examples/word_count", "/data/in", "/data/out")
        self.assertEqual(usual.execute(*job).stdout, COUNTS)

    def test_a_deleted_worker_hands_over_its_shuffle_files(self):
        _, leaving, staying = self.start("master", "worker", "worker")
        (self.data / "job.py").write_text(PATIENT_JOB)
        staying.execute("sh", "-c", "cd /data; minispark submit job.py >printed 2>&1 &")
        wait_until((self.data / "shuffled").exists)
        self.assertEqual(leaving.delete(), 0)
        (self.data / "go").touch()
        printed = wait_until(
            lambda: (lines := (self.data / "printed").read_text().splitlines())[1:] and lines
        )
        self.assertEqual(printed, ["[96, 97, 98, 99]"] * 2)
        tasks = json.loads(
            staying.execute("minispark", "tasks", "last", "--stage=0", "--json").stdout
        )
        self.assertEqual(len(tasks), 8)
        self.assertEqual(len({task["executor"] for task in tasks}), 2)

    def test_the_probes_notice_a_daemon_that_hangs(self):
        for pod in reversed(self.start("master", "worker")):
            pod.signal(signal.SIGSTOP)
            self.assertFalse(pod.passes("livenessProbe"))
            pod.signal(signal.SIGCONT)
            self.assertTrue(pod.passes("livenessProbe"))

    def test_a_pod_that_still_waits_can_be_deleted(self):
        pod = self.launch("worker")
        wait_until(lambda: "Cannot use the master" in pod.log())
        self.assertEqual(pod.delete(), 1)
