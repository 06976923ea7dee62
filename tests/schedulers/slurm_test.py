"""`--master slurm` on a real Slurm: a login host and two nodes, each in its own namespaces."""

import json
import os
import re
import shlex
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

from hosts import BUILD, COUNTS, GATEWAY, ROOT, TEXT, Host, ServersCase, end, processes, run
from waiting import PATIENCE_SECONDS, wait_until

MIB = 1 << 20
CONFIGURATION = """
ClusterName=test
SlurmctldHost=login({gateway})
SlurmUser=root
AuthInfo=socket={base}/munge.socket
StateSaveLocation={base}/saved
SlurmdSpoolDir={base}/spool-%n
SlurmctldPidFile={base}/slurmctld.pid
SlurmdPidFile={base}/slurmd-%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/affinity
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
MailProg=/bin/true
# A site's choice that must not end the other workers with one.
KillOnBadExit=1
PartitionName=all Nodes=ALL Default=YES DefMemPerCPU=300
"""
# It tells its cluster, and then runs a job for each line of its input.
OBEDIENT_JOB = """
import os, socket, sys
from pyspark import SparkContext
sc = SparkContext.getOrCreate()
print(sc.master, os.getpid(), flush=True)
for line in sys.stdin:
    names = sc.range(8, numSlices=8).map(lambda _: socket.gethostname()).distinct()
    print(*sorted(names.collect()), flush=True)
"""
SUBMIT = ("minispark", "submit", "--master", "slurm")
WORD_COUNT = (str(BUILD / "examples/word_count"), "in", "out")


def workers():
    # Their guards have the same command line.
    return sorted({*processes("--full", "slurm-worker$")} & {*processes("--exact", "minispark")})


class SlurmTest(ServersCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        base = cls.base
        base.chmod(0o755)
        socket.sethostname("login")
        # As on Debian, a host's own name leads to loopback.
        (base / "hosts").write_text("127.0.0.1 localhost\n127.0.1.1 login node1 node2\n")
        run("mount", "--bind", base / "hosts", "/etc/hosts")
        cls.addClassCleanup(run, "umount", "/etc/hosts")
        cls.nodes = [Host("node1"), Host("node2")]
        (base / "slurm.conf").write_text(
            CONFIGURATION.format(base=base, gateway=GATEWAY)
            + "".join(
                f"NodeName={node.name} NodeAddr={node.ip} CPUs=2 RealMemory=2000\n"
                for node in cls.nodes
            )
        )
        # Version 2 would ask systemd for a group. With these plug-ins none is made.
        (base / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        cls.slurm = {
            "PATH": f"{BUILD}/bin:{os.environ['PATH']}",
            "SLURM_CONF": f"{base}/slurm.conf",
        }

        run("mungekey", f"--keyfile={base}/munge.key")
        files = [f"--{name}-file={base}/munge.{name}" for name in ("key", "pid", "seed")]
        cls.start_server("munge", "munged", "-F", f"--socket={base}/munge.socket", *files)
        wait_until((base / "munge.socket").exists)
        cls.start_server("slurmctld", "slurmctld", "-D", env=cls.slurm)
        for node in cls.nodes:
            cls.addClassCleanup(node.close)
            cls.start_server(node.name, *node.enter, "slurmd", "-D", env=cls.slurm)
        wait_until(lambda: run("sinfo", "-ho", "%D %t", env=cls.slurm).stdout == "2 idle\n")

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(dir=self.base))
        self.state, self.local = self.folder / "state", self.folder / "local"
        self.local.mkdir()
        (self.folder / "in").write_text(TEXT)
        (self.folder / "job.py").write_text(OBEDIENT_JOB)
        variables = {"MINISPARK_STATE_DIR": str(self.state), "SLURM_TMPDIR": str(self.local)}
        self.options = {"env": self.slurm | variables, "cwd": self.folder}
        self.addCleanup(self.free_the_nodes)

    def command(self, *words, check=True):
        return run(*words, check=check, **self.options)

    def free_the_nodes(self):
        self.command("scancel", "--partition=all")
        wait_until(lambda: not self.command("squeue", "-h").stdout)

    def allocate(self, *flags):
        """Later commands run on the login host, with what salloc gives its shell."""
        told = self.command("salloc", "--no-shell", "--nodes=2", *flags).stderr
        self.job = re.search(r"allocation (\d+)", told)[1]
        self.options["env"] |= {"SLURM_JOB_ID": self.job, "SLURM_JOB_NUM_NODES": "2"}

    def start(self, *command):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = self.enterContext(subprocess.Popen(command, text=True, **pipes, **self.options))
        self.addCleanup(end, process)
        return process

    def start_job(self, *prefix):
        job = self.start(*prefix, *SUBMIT, "job.py")
        self.url, driver = (job.stdout.readline() or self.fail(job.stderr.read())).split()
        self.driver = int(driver)
        return job

    def nodes_that_run_tasks(self, job):
        print(file=job.stdin, flush=True)
        return job.stdout.readline().split()

    def worker_sizes(self):
        status = self.command("minispark", "cluster", "status", "--json", "--master", self.url)
        return sorted(
            (worker["address"].partition(":")[0], worker["cores"], worker["memory"] // MIB)
            for worker in json.loads(status.stdout)["workers"]
        )

    def leftovers(self):
        living = processes("--runstates=D,R,S,T", "minispark|srun|word_count")
        return living + list(self.local.iterdir())

    def test_a_batch_script_runs_a_binary_sql_and_python(self):
        query = (
            "minispark",
            "sql",
            "--master=slurm",
            "--format=csv",
            "-e",
            "SELECT sum(id) s FROM range(9)",
        )
        python = (*SUBMIT, str(ROOT / "examples/python/word_count.py"), "in", "out2")
        script = " && ".join(map(shlex.join, [(*SUBMIT, *WORD_COUNT), query, python]))
        self.start("sbatch", "--nodes=2", "--output=log", "--wrap", f"{script}; echo code $?")
        log = self.folder / "log"
        wait_until(lambda: log.exists() and "code" in log.read_text())
        self.assertEqual(log.read_text(), f"{COUNTS}s\n36\n{COUNTS}code 0\n")
        self.assertEqual(self.leftovers(), [])
        apps = json.loads(self.command("minispark", "apps", "--json").stdout)
        self.assertEqual([app["state"] for app in apps], ["succeeded"] * 3)

    def test_the_manuals_script(self):
        [script] = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/slurm.md").read_text(), re.DOTALL)
        (self.folder / "script").write_text(script.replace("ARGS", "in out"))
        (self.folder / "job.py").write_text((ROOT / "examples/python/word_count.py").read_text())
        smaller = ("--nodes=2", "--cpus-per-task=2", "--mem=1G")
        self.command("sbatch", "--wait", "--output=log", *smaller, "script")
        self.assertEqual((self.folder / "log").read_text(), COUNTS)

    def test_workers_are_as_large_as_the_allocation(self):
        first, second = (node.ip for node in self.nodes)
        for flags, sizes in {
            "--cpus-per-task=2 --mem=1000": [(first, 2, 750), (second, 2, 750)],
            "--ntasks=3 --mem-per-cpu=400": [(first, 2, 600), (second, 1, 300)],
            "--ntasks-per-node=1 --mem=1G": [(first, 1, 768), (second, 1, 768)],
            # The partition's default memory.
            "--exclusive --cpus-per-task=1": [(first, 2, 450), (second, 2, 450)],
        }.items():
            with self.subTest(flags):
                self.free_the_nodes()
                job = self.start_job("salloc", "--quiet", "--nodes=2", *flags.split())
                self.assertEqual(self.worker_sizes(), sizes)
                self.assertEqual(self.nodes_that_run_tasks(job), ["node1", "node2"])
                self.assertEqual(job.communicate(timeout=PATIENCE_SECONDS), ("", ""))

    def test_it_works_from_inside_a_step(self):
        self.options["env"]["MINISPARK_MASTER"] = "slurm"
        step = ("srun", "--nodes=1", "--ntasks=1", "minispark", "submit", "job.py")
        job = self.start("salloc", "--quiet", "--nodes=2", *step)
        self.url = job.stdout.readline().split()[0]
        self.assertEqual(len(self.worker_sizes()), 2)
        self.assertEqual(self.nodes_that_run_tasks(job), ["node1", "node2"])

    def test_a_shell_runs_on_a_single_node(self):
        script = "echo 'print(sc.range(5).sum())' | minispark shell --master slurm"
        printed = self.command("srun", "--nodes=1", "sh", "-c", script).stdout
        self.assertRegex(printed, r"on minispark://.*\n10\n")

    def test_a_connect_server_runs_on_the_network_that_is_named(self):
        run("ip", "address", "add", "198.18.0.253/24", "dev", "switch")
        self.allocate()
        flags = ("--port=0", "--master=slurm", "--conf=spark.driver.host=198.18.0.253")
        server = self.start("minispark", "connect", "run", *flags)
        self.assertIn("is at sc://localhost", server.stderr.readline())
        [app] = json.loads(self.command("minispark", "apps", "--json").stdout)
        self.assertIn("//198.18.0.253:", app["master"])
        self.command("minispark", "connect", "stop")
        self.assertEqual(server.wait(PATIENCE_SECONDS), 0)
        self.assertEqual(self.leftovers(), [])

    def test_the_exit_code_is_the_jobs(self):
        self.allocate()
        (self.folder / "fails.py").write_text("raise SystemExit(7)")
        self.assertEqual(self.command(*SUBMIT, "fails.py", check=False).returncode, 7)
        missing = self.command(*SUBMIT, "absent", check=False)
        self.assertEqual(missing.returncode, 1)
        self.assertIn("Cannot run the job absent", missing.stderr)
        self.assertEqual(self.leftovers(), [])

    def test_workers_end_however_the_job_does(self):
        self.allocate()
        for victim, how, code in [
            ("command", signal.SIGKILL, -signal.SIGKILL),
            ("command", signal.SIGTERM, 143),
            ("driver", signal.SIGKILL, 137),
        ]:
            with self.subTest(victim=victim, how=how):
                job = self.start_job()
                self.assertEqual(len(workers()), 2)
                os.kill(job.pid if victim == "command" else self.driver, how)
                self.assertEqual(job.wait(PATIENCE_SECONDS), code)
                wait_until(lambda: not self.leftovers())
                wait_until(lambda: not self.command("squeue", "-h", "--steps").stdout)

    def test_cancelling_the_allocation_ends_a_driver_on_the_login_host(self):
        self.allocate()
        job = self.start_job()
        self.command("scancel", self.job)
        self.assertEqual(job.wait(PATIENCE_SECONDS), 143)
        self.assertIn("Slurm has ended the workers", job.stderr.read())
        wait_until(lambda: not self.leftovers())

    def test_cancelling_a_batch_job_leaves_nothing(self):
        script = "sleep inf | " + shlex.join((*SUBMIT, "job.py"))
        self.command("sbatch", "--nodes=2", "--output=log", "--wrap", script)
        log = self.folder / "log"
        wait_until(lambda: log.exists() and "minispark://" in log.read_text())
        self.free_the_nodes()
        wait_until(lambda: not self.leftovers())

    def test_the_job_outlives_a_worker(self):
        self.allocate()
        job = self.start_job()
        os.kill(workers()[0], signal.SIGKILL)
        wait_until(lambda: len(self.worker_sizes()) == 1)
        self.assertEqual(len(self.nodes_that_run_tasks(job)), 1)
        job.communicate(timeout=PATIENCE_SECONDS)
        self.assertEqual(job.returncode, 0)

    def test_no_secret_is_in_a_process_or_on_the_wire(self):
        wire = self.enterContext(socket.socket(socket.AF_PACKET, socket.SOCK_RAW, socket.htons(3)))
        # SO_RCVBUFFORCE: room for the job's binary too.
        wire.setsockopt(socket.SOL_SOCKET, 33, 512 * MIB)
        wire.bind(("switch", 0))
        self.allocate()
        job = self.start_job()
        self.assertEqual(self.nodes_that_run_tasks(job), ["node1", "node2"])
        shown = run("ps", "-e", "eww", "-o", "args").stdout
        self.assertRegex(shown, "slurm-worker.*SLURM_JOB_ID=")
        job.communicate(timeout=PATIENCE_SECONDS)
        wire.setblocking(False)
        packets = bytearray()
        with self.assertRaises(BlockingIOError):
            while True:
                packets += wire.recv(MIB)
        # Slurm's own traffic can be read, and that of tasks cannot.
        self.assertIn(self.url.encode(), packets)
        self.assertNotIn(b"gethostname", packets)
        self.assertNotIn(b"application/grpc", packets)
        token = (self.state / "secrets/token").read_text().strip()
        key = (self.state / "secrets/key.pem").read_text().splitlines()[2]
        for secret in (token, key):
            self.assertNotIn(secret, shown)
            self.assertNotIn(secret.encode(), packets)

    def test_jobs_that_start_at_once_agree_on_a_certificate(self):
        self.allocate()
        jobs = [self.start(*SUBMIT, *WORD_COUNT[:2], f"out{i}") for i in range(3)]
        for job in jobs:
            self.assertEqual(job.communicate(timeout=PATIENCE_SECONDS), (COUNTS, ""))

    def test_a_node_that_lacks_the_state_folder_is_named(self):
        self.state.mkdir()
        self.nodes[1].shell(f"mount -t tmpfs own {self.state}")
        self.addCleanup(self.nodes[1].shell, f"umount {self.state}")
        self.allocate()
        failed = self.command(*SUBMIT, *WORD_COUNT, check=False)
        self.assertEqual(failed.returncode, 1)
        self.assertIn("The node node2 does not see the state folder", failed.stderr)
        self.assertEqual(self.leftovers(), [])

    def test_a_node_that_lacks_the_command_is_named(self):
        self.nodes[0].shell(f"mount -t tmpfs own {BUILD}/bin")
        self.addCleanup(self.nodes[0].shell, f"umount {BUILD}/bin")
        self.allocate()
        failed = self.command(*SUBMIT, *WORD_COUNT, check=False)
        self.assertEqual(failed.returncode, 1)
        self.assertIn("Cannot start a worker on each node: it failed on node1", failed.stderr)
        self.assertEqual(self.leftovers(), [])

    def test_an_allocation_that_has_ended_is_an_error(self):
        self.allocate()
        self.free_the_nodes()
        failed = self.command(*SUBMIT, *WORD_COUNT, check=False)
        self.assertEqual(failed.returncode, 1)
        self.assertIn("Cannot start a worker on each node: srun has ended", failed.stderr)
