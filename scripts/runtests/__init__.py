# SPDX-License-Identifier: GPL-2.0
"""`make test`: find the overlay's tests, run each on the machines that it names, and count."""
