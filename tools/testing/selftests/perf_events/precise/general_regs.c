// SPDX-License-Identifier: GPL-2.0
/*
 * Values that assembly plants in every general register come back through each
 * of perf's register sets, and through a probe event by name. No PMU is needed.
 */
// pmuvm: --cpu icelake
#include <elf.h>
#include <stddef.h>
#include <sys/mman.h>

#include "../../kselftest_harness.h"
#include "lib/spinner.h"

#ifdef __aarch64__
#include <asm/perf_regs.h>
#endif

#define ENOUGH	8

struct session {
	struct spinner spinner;
	struct recording rec;
	struct event event;
};

FIXTURE(sampling) {
	struct session session;
};

FIXTURE_SETUP(sampling)
{
	self->session.event.fd = -1;
	if (!architecture.nr_regs)
		SKIP(return, "no assembly for this architecture");
}

FIXTURE_TEARDOWN(sampling)
{
	spinner_kill(&self->session.spinner);
	event_close(&self->session.event);
	recording_clear(&self->session.rec);
}

static bool enough_in_loop(const struct recording *rec)
{
	int nr = 0;

	for_each_sample(s, rec)
		nr += s->ip == (unsigned long)spinner_loop;

	return nr >= ENOUGH;
}

static void expect_planted(struct __test_metadata *_metadata, const struct sample_regs *regs)
{
	ASSERT_EQ(PERF_SAMPLE_REGS_ABI_64, regs->abi);
	EXPECT_EQ((unsigned long)spinner_loop, sample_reg(regs, architecture.ip_id));
	for (int i = 0; i < architecture.nr_regs; i++) {
		EXPECT_EQ(spinner_value(i), sample_reg(regs, architecture.regs[i].id))
			TH_LOG("in %s", architecture.regs[i].name);
	}
}

static void check_sets(struct __test_metadata *_metadata, struct session *self,
		       __u64 sample_type)
{
	struct perf_event_attr attr = clock_attr(sample_type, architecture.ids);

	ASSERT_EQ(0, spinner_fork(&self->spinner, NULL));
	ASSERT_EQ(0, spinner_record(&self->spinner, &self->event, &attr, &self->rec,
				    enough_in_loop));

	for_each_sample(s, &self->rec) {
		if (s->ip != (unsigned long)spinner_loop)
			continue;
		if (sample_type & PERF_SAMPLE_REGS_INTR)
			expect_planted(_metadata, &s->intr);
		if (sample_type & PERF_SAMPLE_REGS_USER)
			expect_planted(_metadata, &s->user);
		if (sample_type & PERF_SAMPLE_REGS_PMI)
			expect_planted(_metadata, &s->pmi);
	}
}

TEST_F(sampling, regs_intr)
{
	check_sets(_metadata, &self->session, PERF_SAMPLE_REGS_INTR);
}

TEST_F(sampling, regs_user)
{
	check_sets(_metadata, &self->session, PERF_SAMPLE_REGS_USER);
}

TEST_F(sampling, regs_pmi)
{
	check_sets(_metadata, &self->session, PERF_SAMPLE_REGS_PMI);
}

TEST_F(sampling, regs_pmi_beside_the_others)
{
	check_sets(_metadata, &self->session,
		   PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_REGS_PMI);
}

TEST_F(sampling, only_known_ids_are_accepted)
{
	__u64 accepted = 0;

	for (int id = 0; id < 64; id++) {
		if (!try_mask(PERF_SAMPLE_REGS_INTR, 1ULL << id))
			accepted |= 1ULL << id;
	}

#ifdef __aarch64__
	/* With SVE, software events also take VG. */
	accepted &= ~PERF_REG_EXTENDED_MASK;
#endif
	EXPECT_EQ(architecture.ids, accepted);
	EXPECT_EQ(-EINVAL, try_mask(PERF_SAMPLE_REGS_INTR, 0));
}

/* A 32-bit program that makes a system call, counts down for a while, and starts again. */
#if defined(__x86_64__)
#define COMPAT_MACHINE	EM_386
#define COMPAT_FLAGS	0
static const __u8 compat_code[] = {
	0xb8, 20, 0, 0, 0,	/* mov $__NR_getpid, %eax */
	0xcd, 0x80,		/* int $0x80 */
	0xb9, 0, 1, 0, 0,	/* mov $256, %ecx */
	0xe2, 0xfe,		/* loop . */
	0xeb, 0xf0,		/* jmp start */
};
#elif defined(__AARCH64EL__)
#define COMPAT_MACHINE	EM_ARM
#define COMPAT_FLAGS	EF_ARM_EABI_VER5
static const __u32 compat_code[] = {
	0xe3a07014,		/* mov r7, #__NR_getpid */
	0xef000000,		/* svc #0 */
	0xe3a00c01,		/* mov r0, #256 */
	0xe2500001,		/* 1: subs r0, r0, #1 */
	0x1afffffd,		/* bne 1b */
	0xeafffff9,		/* b start */
};
#elif defined(__riscv)
#define COMPAT_MACHINE	EM_RISCV
#define COMPAT_FLAGS	0
static const __u32 compat_code[] = {
	0x0ac00893,		/* li a7, __NR_getpid */
	0x00000073,		/* ecall */
	0x10000293,		/* li t0, 256 */
	0xfff28293,		/* 1: addi t0, t0, -1 */
	0xfe029ee3,		/* bnez t0, 1b */
	0xfedff06f,		/* j start */
};
#endif

#ifdef COMPAT_MACHINE

#define COMPAT_BASE	0x100000
#define NO_COMPAT	4

struct compat_file {
	Elf32_Ehdr header;
	Elf32_Phdr segment;
	__u8 code[sizeof(compat_code)];
};

/* The file is made here, so that building the test takes no 32-bit compiler. */
static void exec_compat(void)
{
	struct compat_file file = {
		.header = {
			.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32, ELFDATA2LSB,
				     EV_CURRENT },
			.e_type = ET_EXEC, .e_machine = COMPAT_MACHINE, .e_flags = COMPAT_FLAGS,
			.e_version = EV_CURRENT, .e_ehsize = sizeof(Elf32_Ehdr),
			.e_entry = COMPAT_BASE + offsetof(struct compat_file, code),
			.e_phoff = offsetof(struct compat_file, segment),
			.e_phentsize = sizeof(Elf32_Phdr), .e_phnum = 1,
		},
		.segment = {
			.p_type = PT_LOAD, .p_flags = PF_R | PF_X, .p_vaddr = COMPAT_BASE,
			.p_filesz = sizeof(file), .p_memsz = sizeof(file), .p_align = 0x10000,
		},
	};
	char name[] = "compat", *argv[] = { name, NULL };
	int fd = memfd_create(name, MFD_CLOEXEC);

	memcpy(file.code, compat_code, sizeof(compat_code));
	if (write(fd, &file, sizeof(file)) == sizeof(file) && fexecve(fd, argv, argv + 1) &&
	    errno == ENOEXEC)
		_exit(NO_COMPAT);
}

/* How many samples were taken in @mode, from the program's first own sample on. */
static int compat_samples(const struct recording *rec, unsigned int mode,
			  const struct sample **last)
{
	bool started = false;
	int nr = 0;

	for_each_sample(s, rec) {
		started |= s->ip - COMPAT_BASE < sizeof(struct compat_file);
		if (started && sample_mode(s) == mode) {
			*last = s;
			nr++;
		}
	}

	return nr;
}

static bool enough_in_both_modes(const struct recording *rec)
{
	const struct sample *last;

	return compat_samples(rec, PERF_RECORD_MISC_USER, &last) >= ENOUGH &&
	       compat_samples(rec, PERF_RECORD_MISC_KERNEL, &last) >= ENOUGH;
}

/* Gives a sample in @mode of a 32-bit task; NULL, having skipped the test, if there are none. */
static const struct sample *compat_sample(struct __test_metadata *_metadata,
					  struct session *self, unsigned int mode)
{
	struct perf_event_attr attr = clock_attr(PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_REGS_USER,
						 1ULL << architecture.ip_id);
	const struct sample *sample = NULL;
	int err;

	attr.exclude_kernel = 0;
	ASSERT_EQ(0, spinner_fork(&self->spinner, exec_compat));
	err = spinner_record(&self->spinner, &self->event, &attr, &self->rec, enough_in_both_modes);
	if (err == -EACCES)
		SKIP(return NULL, "this user may not sample the kernel");
	if (spinner_status(&self->spinner) == NO_COMPAT)
		SKIP(return NULL, "this machine runs no 32-bit programs");
	ASSERT_EQ(0, err);

	compat_samples(&self->rec, mode, &sample);
	return sample;
}

TEST_F(sampling, compat_task_is_labelled_32_bit)
{
	const struct sample *s = compat_sample(_metadata, &self->session, PERF_RECORD_MISC_USER);

	if (!s)
		return;
	EXPECT_EQ(PERF_SAMPLE_REGS_ABI_32, s->intr.abi);
	EXPECT_EQ(PERF_SAMPLE_REGS_ABI_32, s->user.abi);
	EXPECT_EQ(s->ip, sample_reg(&s->user, architecture.ip_id));
}

TEST_F(sampling, kernel_under_compat_task_is_labelled_64_bit)
{
	const struct sample *s = compat_sample(_metadata, &self->session, PERF_RECORD_MISC_KERNEL);

	if (!s)
		return;
	EXPECT_EQ(PERF_SAMPLE_REGS_ABI_64, s->intr.abi);
	EXPECT_EQ(s->ip, sample_reg(&s->intr, architecture.ip_id));
}

#endif /* COMPAT_MACHINE */

FIXTURE(probing) {
	__u64 values[MAX_PROBED];
};

FIXTURE_SETUP(probing)
{
	if (!architecture.nr_regs)
		SKIP(return, "no assembly for this architecture");
	if (!can_probe())
		SKIP(return, "needs root, tracefs and CONFIG_UPROBE_EVENTS");
}

FIXTURE_TEARDOWN(probing)
{
}

static void check_names(struct __test_metadata *_metadata, __u64 *values, bool aliases)
{
	const char *names[MAX_PROBED];

	for (int i = 0; i < architecture.nr_regs; i++) {
		const struct general_reg *reg = &architecture.regs[i];

		names[i] = aliases && reg->alias ? reg->alias : reg->name;
	}

	ASSERT_EQ(0, probe_registers(names, architecture.nr_regs, values));
	for (int i = 0; i < architecture.nr_regs; i++) {
		EXPECT_EQ(spinner_value(i), values[i])
			TH_LOG("in %%%s", names[i]);
	}
}

TEST_F(probing, names_fetch_their_registers)
{
	check_names(_metadata, self->values, false);
	check_names(_metadata, self->values, true);

	if (architecture.ip_name) {
		ASSERT_EQ(0, probe_registers(&architecture.ip_name, 1, self->values));
		EXPECT_EQ((unsigned long)spinner_ready, self->values[0]);
	}
}

TEST_F(probing, perf_only_register_is_refused)
{
	/* So that a refusal is the name's doing. */
	ASSERT_EQ(0, probe_registers(&architecture.regs[0].name, 1, self->values));

	for (const char * const *name = architecture.perf_only; *name; name++) {
		EXPECT_EQ(-EINVAL, probe_registers(name, 1, self->values))
			TH_LOG("for %%%s", *name);
	}
}

TEST_HARNESS_MAIN
