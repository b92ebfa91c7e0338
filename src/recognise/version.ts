/** Raise this when signatures, layouts, the template or the meaning of a score change. Galleries then rebuild their caches. */
export const METHOD_VERSION = 2;
