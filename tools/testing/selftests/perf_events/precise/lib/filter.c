// SPDX-License-Identifier: GPL-2.0
#include <asm/ptrace.h>
#include <linux/bpf.h>
#include <stddef.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "filter.h"

/* A program that keeps a sample if the register at @offset has any bit of @mask */
static int load_filter(int offset, int mask)
{
	const struct bpf_insn insns[3] = {
		{ .code = BPF_LDX | BPF_MEM | BPF_DW, .dst_reg = BPF_REG_0, .src_reg = BPF_REG_1,
		  .off = offset },
		{ .code = BPF_ALU64 | BPF_AND | BPF_K, .dst_reg = BPF_REG_0, .imm = mask },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.prog_type = BPF_PROG_TYPE_PERF_EVENT;
	attr.insns = (__u64)insns;
	attr.insn_cnt = 3;
	attr.license = (__u64)"GPL";
	return syscall(__NR_bpf, BPF_PROG_LOAD, &attr, sizeof(attr));
}

int load_odd_filter(void)
{
	return load_filter(offsetof(struct pt_regs, rcx), 1);
}

int load_stack_filter(void)
{
	return load_filter(offsetof(struct pt_regs, rsp), -1);
}
