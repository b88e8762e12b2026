# SPDX-License-Identifier: GPL-2.0
"""Build, boot and test the series on the architectures that are not x86-64."""
