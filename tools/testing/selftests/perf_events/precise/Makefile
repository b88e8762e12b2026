# SPDX-License-Identifier: GPL-2.0
CFLAGS += -O2 -g -Wall $(KHDR_INCLUDES)

# These work on every architecture.
LIB := event recording system spinner spinner_arch
TEST_GEN_PROGS += general_regs remap
TEST_GEN_FILES += regs_survey

MACHINE := $(or $(notdir $(CROSS_COMPILE)),$(ARCH),$(shell uname -m))

ifneq ($(filter x86%,$(MACHINE)),)
LIB += machine truth workloads loops filter
TEST_GEN_PROGS += registers memory accounting sharing drain delivery ledger frequency
TEST_GEN_PROGS += pmi_regs stop late_nmi silence unasked clock kvm_guest
TEST_GEN_PROGS += abi privilege ibs ibs_safety cgroup groups deferred
TEST_GEN_PROGS += branches snapshots hybrid lockdown collisions
TEST_GEN_PROGS += nested_stop shared_ring child_times model faults stress
TEST_GEN_PROGS_EXTENDED += overhead
TEST_GEN_FILES += planted32
endif

LOCAL_HDRS += $(wildcard *.h lib/*.h)
EXTRA_CLEAN = $(LIB_OBJS)

include ../../lib.mk

LIB_OBJS := $(LIB:%=$(OUTPUT)/lib_%.o)

all $(TEST_GEN_PROGS) $(TEST_GEN_PROGS_EXTENDED): $(LIB_OBJS)

$(OUTPUT)/regs_survey: $(LIB_OBJS)

$(OUTPUT)/stress: stress_actions.c stress_attr.c stress_tasks.c

$(OUTPUT)/lib_%.o: lib/%.c $(wildcard lib/*.h)
	$(call msg,CC,,$@)
	$(Q)$(CC) $(CFLAGS) -c $< -o $@

$(OUTPUT)/lib_%.o: lib/%.S lib/workloads.h
	$(call msg,AS,,$@)
	$(Q)$(CC) $(CFLAGS) -c $< -o $@

$(OUTPUT)/planted32: planted32.S lib/workloads.h
	$(call msg,AS,,$@)
	$(Q)$(CC) -m32 -nostdlib -static $< -o $@
