// SPDX-License-Identifier: GPL-2.0
/*
 * A loop of 1,000 instructions of 6 bytes each, for x86-64, so that skid in
 * bytes can be read as skid in instructions:
 *
 *   perf record -e instructions:upp --skid ./straight_line
 *   perf report -S straight_line -s skid
 *
 * An interrupt that comes N instructions late shows as 6 * (N + 1), or as
 * 6,000 less where the loop started over in between. Each of the additions
 * adds 4,096 to DX, so the two sets of registers tell the same distance.
 */
void straight_line(unsigned int rounds);

asm(".text\n"
	".type straight_line, @function\n"
	"straight_line:\n"
	".rept 998\n"
	"	addl $4096, %edx\n"
	".endr\n"
	"	subl $256, %edi\n"	/* too big for the short encoding */
	"	jnz straight_line\n"
	"	ret\n"
	".size straight_line, . - straight_line\n");

int main(void)
{
	straight_line(5000 * 256);
	return 0;
}
