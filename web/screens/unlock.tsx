import { Empty, Problem } from '../parts/states.tsx';

export const Unlock = ({ wasRefused }: { wasRefused: boolean }) => (
  <div class="card">
    <Empty title="This server needs its token">
      <p>
        Open the link that <code>shapeprint serve</code> printed, or paste its token here.
      </p>
      <form
        class="row"
        onSubmit={(event) => {
          event.preventDefault();
          const token = String(new FormData(event.currentTarget).get('token')).trim();
          location.hash = String(new URLSearchParams({ token }));
        }}
      >
        <input name="token" type="password" aria-label="Token" autocomplete="off" required />
        <button type="submit" class="primary">
          Unlock
        </button>
      </form>
      {wasRefused && (
        <Problem error={{ message: 'The token is not valid. The server makes a new one at every start.' }} />
      )}
    </Empty>
  </div>
);
