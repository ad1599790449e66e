"""The library's two exceptions."""


class InputError(ValueError):
    """Options or data are at fault. The message is one line that says how."""

    __module__ = "ecga"


class DeviceError(RuntimeError):
    """The GPU or its driver failed."""

    __module__ = "ecga"
