// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "truth.h"

static const char *truth_path(void)
{
	const char *path = getenv("PMUVM_TRUTH");

	return path && *path ? path : NULL;
}

bool truth_available(void)
{
	return truth_path();
}

/* Opened anew each time: the host writes the file, so a size that we knew is stale. */
static int truth_open(off_t *size)
{
	int fd = open(truth_path(), O_RDONLY);

	if (fd < 0)
		return -errno;
	*size = lseek(fd, 0, SEEK_END);
	return fd;
}

int truth_begin(struct truth *truth)
{
	int fd;

	*truth = (struct truth) {};
	fd = truth_open(&truth->start);
	if (fd < 0)
		return fd;
	close(fd);
	return truth->start % sizeof(struct pmu_truth) ? -EPROTO : 0;
}

static int read_all(int fd, char *to, size_t size, off_t offset)
{
	for (size_t done = 0; done < size;) {
		ssize_t got = pread(fd, to + done, size - done, offset + done);

		if (got <= 0)
			return got ? -errno : -EIO;
		done += got;
	}
	return 0;
}

/* Leaves the entry in its place, because entries refer to each other by index. */
static void hide_erased_sample(struct truth *truth, struct pmu_truth *erasure)
{
	for (size_t i = erasure - truth->entries; i--;) {
		struct pmu_truth *t = &truth->entries[i];

		if ((t->type == TRUTH_IBS_OP || t->type == TRUTH_IBS_FETCH) &&
		    t->cpu == erasure->cpu && t->counters == erasure->counters) {
			t->type = TRUTH_HIDDEN;
			return;
		}
	}
}

int truth_end(struct truth *truth)
{
	off_t end = 0;
	int fd = truth_open(&end), err;
	size_t size = end - truth->start;

	if (fd < 0)
		return fd;

	truth->nr = size / sizeof(struct pmu_truth);
	truth->entries = malloc(size ?: 1);
	if (!truth->entries)
		err = -ENOMEM;
	else if (size % sizeof(struct pmu_truth))
		err = -EPROTO;
	else
		err = read_all(fd, (char *)truth->entries, size, truth->start);
	close(fd);

	for (size_t i = 0; !err && i < truth->nr; i++) {
		if (truth->entries[i].type == TRUTH_ERASED)
			hide_erased_sample(truth, &truth->entries[i]);
	}
	return err;
}

const struct pmu_truth *truth_next(const struct truth *truth, const struct pmu_truth *entry,
				   enum pmu_truth_type type)
{
	for (entry = entry ? entry + 1 : truth->entries; entry < truth->entries + truth->nr;
	     entry++) {
		if (entry->type == type)
			return entry;
	}
	return NULL;
}

size_t truth_count(const struct truth *truth, enum pmu_truth_type type, uint64_t counters)
{
	size_t nr = 0;

	for_each_truth(t, truth, type)
		nr += !!(t->counters & counters);
	return nr;
}

size_t truth_flagged(const struct truth *truth, uint64_t flag)
{
	size_t nr = 0;

	for (size_t i = 0; i < truth->nr; i++)
		nr += !!(truth->entries[i].flags & flag);
	return nr;
}

const struct pmu_truth *truth_interrupt(const struct truth *truth, const struct pmu_truth *entry)
{
	const struct pmu_truth *nmi = truth_next(truth, entry, TRUTH_INTERRUPT);

	return nmi && nmi->cause <= entry->seq && entry->seq <= nmi->last_cause ? nmi : NULL;
}
