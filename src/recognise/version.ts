/** Raise this when signatures, descriptors, sketches, the template or the meaning of a score change. Galleries then rebuild their caches. */
export const METHOD_VERSION = 2;
