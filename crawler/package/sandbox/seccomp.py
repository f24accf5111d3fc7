"""A system-call filter that hides the kernel's keyrings, which no namespace separates and which may hold logins."""

import errno
import platform
import struct

# The architecture's AUDIT_ARCH value, and its number for add_key. Those for request_key and keyctl follow that.
_ARCHITECTURES = {"x86_64": (0xC000003E, 248), "aarch64": (0xC00000B7, 217)}
_LOAD, _JUMP_IF_EQUAL, _JUMP_IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_NUMBER_OFFSET, _ARCHITECTURE_OFFSET = 0, 4
_FIRST_X32_CALL = 0x40000000
_ALLOW, _REFUSE = 0x7FFF0000, 0x00050000 | errno.EACCES


def keyring_filter() -> bytes | None:
    """A classic BPF program, as bubblewrap takes it. It refuses all 32-bit calls too, which have other numbers."""
    if platform.machine() not in _ARCHITECTURES:
        return None
    architecture, add_key = _ARCHITECTURES[platform.machine()]
    # Each instruction is an operation, the jump if true, the jump if false, and an operand.
    program = (
        (_LOAD, 0, 0, _ARCHITECTURE_OFFSET),
        (_JUMP_IF_EQUAL, 0, 4, architecture),
        (_LOAD, 0, 0, _NUMBER_OFFSET),
        (_JUMP_IF_AT_LEAST, 2, 0, _FIRST_X32_CALL),
        (_JUMP_IF_AT_LEAST, 2, 0, add_key + 3),
        (_JUMP_IF_AT_LEAST, 0, 1, add_key),
        (_RETURN, 0, 0, _REFUSE),
        (_RETURN, 0, 0, _ALLOW),
    )
    return b"".join(struct.pack("=HBBI", *instruction) for instruction in program)
