import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Identity, Status } from './api.ts';

/** What every screen knows of the server. */
export interface Server {
  status: Status;
  identities: Identity[];
  /** Differs whenever the gallery does. */
  edition: string;
  /** Reads the gallery again, after a change. */
  reload(): void;
  /** Puts a message above the screen, or takes it away. */
  notify(message?: string): void;
}

export const ServerContext = createContext<Server | undefined>(undefined);
export const useServer = (): Server => useContext(ServerContext) as Server;

/** Whether the screen around is the one on show. The others stay, with their results. */
export const IsShown = createContext(false);
