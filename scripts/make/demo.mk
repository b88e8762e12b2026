# SPDX-License-Identifier: GPL-2.0

.PHONY: demo

demo: all samples ## profile sample programs and a real one in guests, and show the reports
	@$(OVERLAY) packages demo
	@$(SCRIPT) demo
