"""What can stop an install. The messages are for the user."""


class InstallError(Exception):
    pass


class Uneditable(InstallError):
    """The client's file is left alone, for the user to edit."""
