import { render } from 'preact';
import { App } from './app.tsx';
import './theme.css';
import './app.css';

render(<App />, document.body);
