import type { Sources } from '../node/files/inputs.ts';
import { findLabelled } from '../node/files/labels.ts';
import { type Enrolled, type EnrollOptions, enrollInputs } from '../node/galleries/enrolment.ts';
import type { Failure, Results } from '../results.ts';

export type { Enrolled, EnrollOptions };

/**
 * Adds shapes to a gallery, which is made if there is none. A shape is on disk by the time its result is given.
 *
 * @example await enroll('parts/', { gallery: 'parts.db' });
 */
export const enroll = (sources: Sources, options: EnrollOptions = {}): Results<Enrolled | Failure> =>
  enrollInputs((method) => findLabelled(sources, { ...options, method }), options);
