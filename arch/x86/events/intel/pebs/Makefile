# SPDX-License-Identifier: GPL-2.0
obj-y					+= buffer.o counter.o drain.o event.o fill.o format.o
obj-$(CONFIG_PERF_CAPTURE_KUNIT_TEST)	+= drain_test.o
