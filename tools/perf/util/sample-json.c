// SPDX-License-Identifier: GPL-2.0
/*
 * A sample's data addresses and registers, for perf data convert --to-json.
 * They are hex strings, like its ips: many readers round numbers above 2^53.
 */
#include <inttypes.h>
#include <linux/bitops.h>

#include "env.h"
#include "evsel.h"
#include "perf_regs.h"
#include "reg-names.h"
#include "sample-json.h"
#include "sample.h"

/* What comes before another member of a sample's object. */
#define MEMBER	",\n\t\t\t"

static void regs__fprintf_json(struct regs_dump *regs, const char *key,
			       const struct reg_names *names, FILE *out)
{
	if (!regs)
		return;

	if (!regs->regs) {
		fprintf(out, MEMBER "\"%s\": null", key);
		return;
	}

	fprintf(out, MEMBER "\"%s\": {\n\t\t\t\t\"abi\": %" PRIu64, key, regs->abi);
	for (int id = 0; id < REG_NAMES_MAX; id++) {
		const struct reg_name *reg = &names->regs[id];
		u64 value, upper;

		if (perf_reg_value(&value, regs, id))
			continue;

		if (reg->name)
			fprintf(out, MEMBER "\t\"%s\": ", reg->name);
		else
			fprintf(out, MEMBER "\t\"%d\": ", id);

		if (reg->wide && !perf_reg_value(&upper, regs, ++id) && upper)
			fprintf(out, "\"0x%" PRIx64 "%016" PRIx64 "\"", upper, value);
		else
			fprintf(out, "\"0x%" PRIx64 "\"", value);
	}
	fputs("\n\t\t\t}", out);
}

/* Return: the length of the UTF-8 character at @s, which is not ASCII; 0 if there is none. */
static int utf8_length(const unsigned char *s)
{
	static const u32 least[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	int len = *s < 0xc0 ? 0 : *s < 0xe0 ? 2 : *s < 0xf0 ? 3 : *s < 0xf8 ? 4 : 0;
	u32 code = *s & (0x7f >> len);

	for (int i = 1; i < len; i++) {
		if ((s[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (s[i] & 0x3f);
	}
	return code < least[len] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff) ? 0 : len;
}

/*
 * A name is any bytes, but JSON is UTF-8. Prints the character at @s, or the
 * replacement character, and returns how many bytes that took.
 */
int json__put_non_ascii(const char *s, FILE *out)
{
	int len = utf8_length((const unsigned char *)s);

	if (len)
		fwrite(s, 1, len, out);
	else
		fputs("\\ufffd", out);
	return len ?: 1;
}

/* Prints the members that the event has, each after a comma. */
void perf_sample__fprintf_json(struct perf_sample *sample, struct evsel *evsel, FILE *out)
{
	const struct reg_names *names = reg_names__for_arch(perf_env__arch(evsel__env(evsel)));
	u64 sample_type = evsel->core.attr.sample_type;

	if (sample_type & PERF_SAMPLE_ADDR)
		fprintf(out, MEMBER "\"daddr\": \"0x%" PRIx64 "\"", sample->addr);
	if (sample_type & PERF_SAMPLE_PHYS_ADDR)
		fprintf(out, MEMBER "\"phys_daddr\": \"0x%" PRIx64 "\"", sample->phys_addr);

	regs__fprintf_json(sample->intr_regs, "iregs", names, out);
	regs__fprintf_json(sample->pmi_regs, "pmiregs", names, out);
	regs__fprintf_json(sample->user_regs, "uregs", names, out);
}
