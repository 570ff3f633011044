"""Everything that keeps Ray private and quiet, and every use of its private names. Start Ray no other way.

With its defaults Ray sends usage reports, asks the cloud providers' metadata addresses who its host is, aims a socket
at a public DNS server to learn its own address, and listens on every interface.
"""

import inspect
import logging
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, Final

from arena_engine.errors import ArenaError

CHECKED_VERSION: Final = "2.61"
LOOPBACK: Final = "127.0.0.1"
OBJECT_STORE_BYTES: Final = 100 * 2**20
PATIENCE_SECONDS: Final = 30

# Ray reads these as it is imported.
SETTINGS: Final = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "disabled://none",
    # Despite its name, this is what stops the socket to the DNS server on Linux too.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    "RAY_grpc_enable_http_proxy": "false",
    "RAY_enable_metrics_collection": "false",
    "RAY_task_events_report_interval_ms": "0",
    # A worker's children are keepers, which must live to clean up after it.
    "RAY_kill_child_processes_on_worker_exit": "false",
    "RAY_kill_child_processes_on_worker_exit_with_raylet_subreaper": "false",
    "RAY_process_group_cleanup_enabled": "false",
    # The referee keeps bots within the memory. Ray would kill a worker, and all its matches, for anyone's use of it.
    "RAY_memory_monitor_refresh_ms": "0",
    # Bots inherit a worker's priority and its view of the GPUs.
    "RAY_worker_niceness": "0",
    "RAY_EXPERIMENTAL_NOSET_CUDA_VISIBLE_DEVICES": "1",
}
# Without these, the tasks behind a cut link stay stuck for minutes.
CLUSTER_SETTINGS: Final = {
    "RAY_health_check_period_ms": "1000",
    "RAY_health_check_timeout_ms": "2000",
    "RAY_health_check_failure_threshold": "4",
    "RAY_grpc_client_keepalive_time_ms": "10000",
    "RAY_grpc_client_keepalive_timeout_ms": "5000",
}
# The driver's signals are its own.
DRIVER_SETTINGS: Final = {"RAY_DISABLE_FAILURE_SIGNAL_HANDLER": "1"}


@dataclass(frozen=True)
class NodePlan:
    """A node to start: a head on `host` and `port` (0 for any), or one that joins the head at the address `head`."""

    workers: int
    host: str = LOOPBACK
    port: int = 0
    head: str | None = None


def private_environment(token: str) -> dict[str, str]:
    """The environment of a Ray for one run. The user's own Ray settings have no say in it."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")}
    return {**kept, **SETTINGS, "RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": token}


def cluster_environment(token: str | None) -> dict[str, str]:
    """The environment of a cluster's member. The user's own Ray settings, such as TLS, apply where ours do not."""
    access = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": token} if token else {"RAY_AUTH_MODE": "disabled"}
    return {**CLUSTER_SETTINGS, **os.environ, **SETTINGS, **access}


def version_problem() -> str | None:
    found = version("ray")
    if found.startswith(f"{CHECKED_VERSION}."):
        return None
    return f"Ray {found} is not known to stay off the network. Run: pip install 'ray=={CHECKED_VERSION}.*'"


def _check_before_starting() -> None:
    """Refuses unless Ray is still built the way that the precautions suppose."""
    if problem := version_problem():
        raise ArenaError(problem)
    assert SETTINGS.items() <= os.environ.items(), "Ray is started only in an environment from this module"
    from ray._private import node, ray_constants, services, worker

    ray_constants.ENABLE_RAY_CLUSTER = False  # in case Ray was imported before the environment was set
    relied_on = (
        (node.Node.start_head_processes, "self.start_api_server("),
        (services.get_node_ip_address, "if not ray_constants.ENABLE_RAY_CLUSTER"),
        (worker.init, "ray._private.utils.set_sigterm_handler("),
        (worker.listen_error_messages, "print_to_stdstream("),
        (worker.connect, "job_config._py_driver_sys_path"),
    )
    for function, text in relied_on:
        if text not in inspect.getsource(function):
            raise ArenaError(f"Ray's {function.__name__} has changed, so Ray might use the network. Reinstall Ray.")


class RayNode:
    """Ray's processes for one node, as children of this process. They are up once this is constructed."""

    def __init__(self, plan: NodePlan, folder: Path) -> None:
        _check_before_starting()
        from ray._private import accelerators, node, parameter

        class NodeWithoutDashboard(node.Node):
            def start_api_server(self, *args: Any, **settings: Any) -> None:
                """The dashboard's process probes the metadata addresses, even when told not to serve."""

            def start_ray_processes(self) -> None:
                """Ray goes on to look for the new node just once a second."""
                super().start_ray_processes()  # type: ignore[no-untyped-call]
                deadline = time.monotonic() + PATIENCE_SECONDS
                while time.monotonic() < deadline and not self.dead_processes():  # type: ignore[no-untyped-call]
                    known = self.get_gcs_client().get_all_node_info(timeout=PATIENCE_SECONDS)  # type: ignore[no-untyped-call]
                    if any(node_id.hex() == self.node_id for node_id in known):
                        return
                    time.sleep(0.03)

        # Some accelerators are detected by asking a metadata address too.
        no_accelerators = dict.fromkeys(set(accelerators.get_all_accelerator_resource_names()) - {"GPU"}, 0.0)
        parameters = parameter.RayParams(
            node_ip_address=plan.host,
            gcs_address=plan.head,
            gcs_server_port=None if plan.head else plan.port,
            num_cpus=plan.workers,
            num_gpus=0,
            resources=no_accelerators,
            object_store_memory=OBJECT_STORE_BYTES,
            include_dashboard=False,
            include_log_monitor=False,  # type: ignore[arg-type]
            no_monitor=True,
            ray_client_server_port=None,
            temp_dir=_temp_dir(folder),
            raylet_socket_name=f"{_temp_dir(folder)}/raylet",
            plasma_store_socket_name=f"{_temp_dir(folder)}/store",
        )
        self._node = NodeWithoutDashboard(parameters, head=plan.head is None, shutdown_at_exit=False)
        self.address: str = self._node.gcs_address

    def is_alive(self) -> bool:
        return not self._node.dead_processes()  # type: ignore[no-untyped-call]


def _temp_dir(folder: Path) -> str:
    """Ray opens its folder to all users, so it gets one inside the private one."""
    return str(folder / "ray")


@contextmanager
def driver_environment(environment: Mapping[str, str]) -> Iterator[None]:
    """Gives this process the Ray settings of `environment` for a while, and imports Ray under them."""
    before = dict(os.environ)
    _replace_ray_settings({**environment, **DRIVER_SETTINGS})
    try:
        _check_before_starting()
        yield
    finally:
        _replace_ray_settings(before)


def _replace_ray_settings(environment: Mapping[str, str]) -> None:
    for name in [name for name in os.environ if name.startswith("RAY_") and name not in environment]:
        del os.environ[name]
    os.environ.update({name: value for name, value in environment.items() if name.startswith("RAY_")})


@contextmanager
def driving(address: str, folder: Path) -> Iterator[None]:
    """Makes this process a driver of the cluster at `address`, through the node that lives in `folder`."""
    import ray
    from ray._private import utils, worker
    from ray._raylet import AuthenticationTokenLoader  # type: ignore[attr-defined]
    from ray.job_config import JobConfig

    class JobWithoutDriverPaths(JobConfig):
        def _serialize(self) -> Any:
            """A user's random.py in the current folder would hide the standard library's from the workers."""
            self._py_driver_sys_path = []
            return super()._serialize()

    AuthenticationTokenLoader.instance().reset_cache()
    utils.set_sigterm_handler = lambda sigterm_handler: None
    # Whatever log_to_driver says, Ray prints news of lost nodes and workers on standard output, among the results.
    worker.print_to_stdstream = lambda data, ignore_prefix: None
    try:
        ray.init(
            address=address,
            job_config=JobWithoutDriverPaths(),
            log_to_driver=False,
            logging_level=logging.CRITICAL,
            _temp_dir=_temp_dir(folder),
        )
        yield
    finally:
        ray.shutdown()
