// SPDX-License-Identifier: GPL-2.0
/*
 * The columns Spread and Note, which come with var_daddr and alloc_site if the samples
 * are a timer's. Their @data is that key. Of each key's, the first counts the samples.
 */
#include "../evlist.h"
#include "../evsel.h"
#include "../mem-access/access.h"
#include "../mem-objects/keys.h"
#include "../mem-objects/object.h"
#include "../sample.h"
#include "../session.h"
#include "sample.h"
#include "spread.h"

static struct spread *find_spread(const struct sample_column *col, const struct sample_ctx *ctx,
				  struct spreads **spreads)
{
	const struct perf_session *session = evlist__session(ctx->evsel->evlist);
	const struct sample_key *key = col->key->data;
	struct sample_value row = {};

	if (!ctx->sample->decoded.origin || !session || !session->timer)
		return NULL;

	/* A row for many objects, such as that of all unknown addresses, has no spread. */
	key->value(col, ctx, &row);
	if (!row.ptr)
		return NULL;
	*spreads = &session->timer->spreads;
	return spreads__findnew(*spreads, key == &alloc_site_key, &row);
}

static void note_value(const struct sample_column *col, const struct sample_ctx *ctx,
		       struct sample_value *v)
{
	struct spreads *spreads;

	v->ptr = find_spread(col, ctx, &spreads);
}

static void spread_value(const struct sample_column *col, const struct sample_ctx *ctx,
			 struct sample_value *v)
{
	struct spreads *spreads;
	struct spread *spread = find_spread(col, ctx, &spreads);

	v->ptr = spread;
	if (spread && !ctx->filtered) {
		const struct mem_access access = mem_access__resolve(ctx->sample);
		const struct data_object object = data_object__find(ctx->thread, &access);

		spreads__add(spreads, spread, ctx->sample, &access, &object);
	}
}

/* The key's own column has told the rows apart. */
static int never_differs(const struct sample_value *a __maybe_unused,
			 const struct sample_value *b __maybe_unused)
{
	return 0;
}

static int format_spread(const struct sample_column *col __maybe_unused,
			 const struct sample_value *v, char *bf, size_t size)
{
	return spread__format((struct spread *)v->ptr, bf, size);
}

static int format_note(const struct sample_column *col __maybe_unused,
		       const struct sample_value *v, char *bf, size_t size)
{
	return spread__format_notes((struct spread *)v->ptr, bf, size);
}

static const struct sample_key object_note = {
	.header		= "Note",
	.data		= &var_daddr_key,
	.value		= note_value,
	.cmp		= never_differs,
	.format		= format_note,
};

const struct sample_key object_spread_key = {
	.header		= "Spread",
	.align_right	= true,
	.data		= &var_daddr_key,
	.next		= &object_note,
	.value		= spread_value,
	.cmp		= never_differs,
	.format		= format_spread,
};

/* A site has its size, and no room for more. */
const struct sample_key site_note_key = {
	.header		= "Note",
	.data		= &alloc_site_key,
	.value		= spread_value,
	.cmp		= never_differs,
	.format		= format_note,
};
