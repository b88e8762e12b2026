# SPDX-License-Identifier: GPL-2.0
"""`make demo`: record in guests, and report on the host."""
