"""How a server is set up."""

import ipaddress
from pathlib import Path
from typing import Annotated

from platformdirs import user_data_path
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def _tidy(text: str) -> str:
    return text.strip().rstrip("/")


Origin = Annotated[
    str,
    StringConstraints(pattern=r"^(?i)https?://[^/\s*]+$"),
    BeforeValidator(_tidy),
    AfterValidator(str.lower),
]


class Config(BaseModel):
    """Each field is a flag, and a DESCENT_LAB_* variable."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    host: str = Field("127.0.0.1", description="the address to listen on; 0.0.0.0 serves a network")
    port: int = Field(8000, ge=0, le=65535, description="the port to listen on; 0 picks a free one")
    data_dir: Annotated[Path, AfterValidator(Path.expanduser)] = Field(
        user_data_path("descent-lab", appauthor=False), description="where runs and datasets are kept"
    )
    workers: int = Field(1, ge=1, le=64, description="server processes")
    open: bool = Field(False, description="open the page in a browser")
    allow_origin: list[Origin] = Field(
        [], description="admit pages from this origin, such as https://example.edu; may be repeated"
    )
    root_path: Annotated[str, StringConstraints(pattern=r"^(/[\w.~-]+)*$"), BeforeValidator(_tidy)] = Field(
        "", description="the path prefix behind a reverse proxy, such as /lab"
    )
    quota: float = Field(20, gt=0, le=1e9, description="gigabytes past which new data is refused")

    @property
    def loopback(self) -> bool:
        return is_loopback(self.host)

    @property
    def reachable(self) -> bool:
        """Whether others can reach the server, directly or through a proxy."""
        return not self.loopback or bool(self.allow_origin or self.root_path)

    @property
    def quota_bytes(self) -> int:
        return int(self.quota * 1e9)
