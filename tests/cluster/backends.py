"""Redis and MinIO on free loopback ports. It needs only the standard library, curl and tests/http on the module path.

    with Redis(folder) as redis, Minio(folder) as s3:
        flags, variables = ["--redis", redis.url, "--s3", s3.make_bucket("fracture")], s3.variables

FRACTURE_TEST_MINIO names MinIO's program if it is not on PATH.
"""

import os
import shutil
import signal
import subprocess
import time
from xml.etree import ElementTree

from service import PATIENCE_SECONDS, free_port


def wait_until(condition, what, seconds=PATIENCE_SECONDS):
    """Returns the first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Waited {seconds} seconds in vain for {what}."
        time.sleep(0.03)
    return value


class Server:
    """Keeps its port and its data from one start to the next. Subclasses give `command` and `answers`."""

    def __init__(self, folder, name):
        self.data, self.log = folder / name, folder / f"{name}.log"
        self.data.mkdir(parents=True)
        self.port = free_port()
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(folder)}
        self.process = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()

    def start(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen([str(word) for word in self.command()], env=self.environment,
                                            stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        try:
            wait_until(lambda: self.process.poll() is not None or self.answers(), self.data.name)
            assert self.process.poll() is None, self.log.read_text(errors="replace")[-3000:]
        except BaseException:
            self.kill()
            raise
        return self

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()
            self.process = None

    def pause(self):
        self.process.send_signal(signal.SIGSTOP)
        os.waitpid(self.process.pid, os.WUNTRACED)  # Its threads run on until each has seen the signal.

    def restore(self):
        """Undoes `kill` or `pause`."""
        if self.process:
            self.process.send_signal(signal.SIGCONT)
        else:
            self.start()


class Redis(Server):
    def __init__(self, folder, password=None, program="redis-server"):
        super().__init__(folder, "redis")
        self.password, self.program = password, program
        self.url = f"redis://127.0.0.1:{self.port}"

    def command(self):
        return [self.program, "--bind", "127.0.0.1", "--port", self.port, "--dir", self.data, "--save", "",
                "--appendonly", "yes", "--appendfsync", "always", "--maxmemory-policy", "noeviction",
                "--requirepass", self.password or ""]

    def call(self, *words):
        """The lines of the reply."""
        login = {"REDISCLI_AUTH": self.password} if self.password else {}
        return subprocess.run(["redis-cli", "-h", "127.0.0.1", "-p", str(self.port), *words], capture_output=True,
                              env=self.environment | login, text=True, errors="replace",
                              timeout=PATIENCE_SECONDS).stdout.splitlines()

    def answers(self):
        return self.call("PING") == ["PONG"]

    def restart_from(self, snapshot):
        """Replaces the data with an RDB file's. Redis takes one as the start of its append-only file."""
        self.kill()
        shutil.rmtree(self.data)
        self.data.mkdir()
        shutil.copy(snapshot, self.data / "appendonly.aof")
        self.start()


class Minio(Server):
    KEY, SECRET, REGION = "fracture", "fracture-secret", "us-east-1"

    # What a daemon needs in its environment.
    variables = {"AWS_ACCESS_KEY_ID": KEY, "AWS_SECRET_ACCESS_KEY": SECRET, "AWS_REGION": REGION,
                 "AWS_SESSION_TOKEN": "", "AWS_CA_BUNDLE": "", "no_proxy": "127.0.0.1"}

    def __init__(self, folder):
        super().__init__(folder, "minio")
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment |= {"MINIO_ROOT_USER": self.KEY, "MINIO_ROOT_PASSWORD": self.SECRET, "MINIO_UPDATE": "off",
                             "MINIO_BROWSER": "off", "MINIO_CALLHOME_ENABLE": "off"}

    def command(self):
        return [os.environ.get("FRACTURE_TEST_MINIO", "minio"), "server", "--quiet",
                "--address", f"127.0.0.1:{self.port}", self.data]

    def call(self, method, url, *options):
        """The body of the reply, or None if that is no success. The options are curl's."""
        ended = subprocess.run(["curl", "--silent", "--fail", "--request", method, *options, "--user",
                                f"{self.KEY}:{self.SECRET}", "--aws-sigv4", f"aws:amz:{self.REGION}:s3", url],
                               capture_output=True, env=self.environment, timeout=PATIENCE_SECONDS)
        return None if ended.returncode else ended.stdout

    def answers(self):
        return self.call("GET", self.url + "/") is not None

    def make_bucket(self, name):
        """Returns its URL."""
        bucket = f"{self.url}/{name}"
        wait_until(lambda: self.call("PUT", bucket) is not None, "a bucket")
        return bucket

    def upload(self, url, path, headers):
        options = [word for header in [*headers, "x-amz-content-sha256: UNSIGNED-PAYLOAD"] for word in ("-H", header)]
        assert self.call("PUT", url, "--upload-file", path, *options) is not None

    def objects(self, bucket):
        """The names of the first thousand."""
        return [key.text for key in ElementTree.fromstring(self.call("GET", bucket)).findall(".//{*}Key")]
