"""The bytes with which the files of a format start."""

OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # .doc, .xls, .ppt and .msg, and also a newer Office file that has a password
ZIP = b"PK"
