import type { ComponentChildren } from 'preact';

export const Busy = ({ children }: { children: ComponentChildren }) => (
  <p class="busy" role="status">
    <span class="spinner" />
    {children}
  </p>
);

export const Problem = ({ error }: { error?: { message: string } }) =>
  error ? (
    <p class="problem" role="alert">
      {error.message}
    </p>
  ) : null;

export const Heading = ({ title, about, children }: { title: string; about: string; children?: ComponentChildren }) => (
  <div class="heading">
    <div>
      <h1>{title}</h1>
      <p>{about}</p>
    </div>
    <div class="tools">{children}</div>
  </div>
);

const CUBE = 'M24 5l17 9.5v19L24 43 7 33.5v-19zM7 14.5L24 24l17-9.5M24 24v19';

/** What a screen shows in place of results. */
export const Empty = ({ title, children }: { title: string; children: ComponentChildren }) => (
  <div class="empty">
    <svg viewBox="0 0 48 48" aria-hidden="true">
      <path d={CUBE} />
    </svg>
    <h2>{title}</h2>
    {children}
  </div>
);

export const Problems = ({ messages }: { messages: string[] }) =>
  messages.length > 0 ? (
    <ul class="problem" role="alert">
      {messages.map((message) => (
        <li key={message}>{message}</li>
      ))}
    </ul>
  ) : null;
