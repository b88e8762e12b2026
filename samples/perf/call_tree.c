// SPDX-License-Identifier: GPL-2.0
/*
 * Small functions whose names say who calls them, for x86-64: main() calls fn,
 * fn calls fn0 and fn1, fn0 calls fn00 and fn01, and so on, four levels deep.
 * Any other pair of caller and callee in a profile never existed.
 *
 *   perf record -e instructions:upp --call-graph dwarf ./call_tree
 *   perf script -F ip,sym
 *
 * Each has 25 instructions, a frame pointer and unwind information. Frames
 * differ in size, so that one cannot be unwound with another's rules.
 */
void fn(void);

asm(".text\n"
	".macro work count\n"
	"	.rept \\count\n"
	"	incl %eax\n"
	"	.endr\n"
	".endm\n"

	".macro visit name, levels\n"
	"	.if \\levels\n"
	"	call \\name\n"
	"	.else\n"
	"	work 1\n"
	"	.endif\n"
	".endm\n"

	".macro function name, levels\n"
	".type \\name, @function\n"
	"\\name:\n"
	"	.cfi_startproc\n"
	"	pushq %rbp\n"
	"	.cfi_adjust_cfa_offset 8\n"
	"	.cfi_offset %rbp, -16\n"
	"	movq %rsp, %rbp\n"
	"	subq $16 * (\\levels + 1), %rsp\n"
	"	.cfi_adjust_cfa_offset 16 * (\\levels + 1)\n"
	"	work 6\n"
	"	visit \\name\\()0, \\levels\n"
	"	work 5\n"
	"	visit \\name\\()1, \\levels\n"
	"	work 6\n"
	"	addq $16 * (\\levels + 1), %rsp\n"
	"	.cfi_def_cfa_offset 16\n"
	"	popq %rbp\n"
	"	.cfi_def_cfa_offset 8\n"
	"	.cfi_restore %rbp\n"
	"	ret\n"
	"	.cfi_endproc\n"
	".size \\name, . - \\name\n"
	"	.if \\levels\n"
	"	function \\name\\()0, (\\levels-1)\n"
	"	function \\name\\()1, (\\levels-1)\n"
	"	.endif\n"
	".endm\n"

	"function fn, 3\n");

int main(void)
{
	for (int i = 0; i < 30000; i++)
		fn();
	return 0;
}
