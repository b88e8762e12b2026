# SPDX-License-Identifier: GPL-2.0
"""What to check before posting: that each commit and each configuration builds."""
