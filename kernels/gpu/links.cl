// Puts a chunk's links in order: by depth, by patch, by round and by sample. A round has `words` of
// marks for each depth, with a bit for each sample that ended in a link there.
#include "kernels/gpu/entry.cl"

#define ROUND_PARAMETERS \
  uint patches, IN(uint) first_samples, uint words, IN(uint) marks, IN(uint) marks_before

// The round's links in a list that come before `sample`.
VB_FUNCTION uint count_links_before(ROUND_PARAMETERS, uint list, uint sample) {
  const size_t first_word = (size_t)(list / patches) * words;
  return count_marks_before(marks + first_word, marks_before + first_word, sample) -
         count_marks_before(marks + first_word, marks_before + first_word,
                            first_samples[list % patches]);
}

// A thread for each sample. `link_counts` are those of the earlier rounds.
ENTRY rank_links(uint count, ROUND_PARAMETERS, IN(uint) link_counts, OUT(FoundLink) found) {
  if (THREAD >= count || found[THREAD].list == VB_NONE) return;
  const uint list = found[THREAD].list;
  found[THREAD].rank = link_counts[list] + count_links_before(patches, first_samples, words, marks,
                                                              marks_before, list, THREAD);
}

// A thread for each list.
ENTRY count_links(uint count, ROUND_PARAMETERS, OUT(uint) link_counts) {
  if (THREAD >= count) return;
  link_counts[THREAD] += count_links_before(patches, first_samples, words, marks, marks_before,
                                            THREAD, first_samples[THREAD % patches + 1]);
}

ENTRY total_links(uint count, Chunk chunk, IN(uint) first_links, OUT(ChunkTotals) totals) {
  if (THREAD < count) totals->first_link[THREAD] = first_links[THREAD * chunk.patches];
}

ENTRY place_links(uint count, IN(FoundLink) found, IN(uint) first_links, OUT(Link) links) {
  if (THREAD >= count || found[THREAD].list == VB_NONE) return;
  links[first_links[found[THREAD].list] + found[THREAD].rank] = found[THREAD].link;
}
