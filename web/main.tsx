import { render } from 'preact';
import { App } from './app.js';
import './theme.css';
import './app.css';

render(<App />, document.body);
