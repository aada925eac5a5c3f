import { html, useLayoutEffect, useRef } from './ui.js';

const mysql = CodeMirror.resolveMode('text/x-mysql');
const ownWords = 'system_time of restore undrop clone snapshot erase history version rows days folder vacuum dropped run move'.split(' ');
const dialect = { ...mysql, keywords: { ...mysql.keywords, ...Object.fromEntries(ownWords.map((word) => [word, true])) } };

// Editor leaves Tab to the browser, so that it is no trap for the keyboard. handle gets the CodeMirror.
export function Editor({ value, onChange, onRun, sql = true, readOnly = false, label, placeholder = '', handle }) {
  const [host, editor, latest] = [useRef(), useRef(), useRef()];
  latest.current = { onChange, onRun };
  useLayoutEffect(() => {
    const run = () => latest.current.onRun?.();
    editor.current = CodeMirror(host.current, {
      value, mode: sql ? dialect : null, theme: 'ebb', lineNumbers: true, lineWrapping: true, screenReaderLabel: label, placeholder,
      extraKeys: { 'Ctrl-Enter': run, 'Cmd-Enter': run, Tab: false, 'Shift-Tab': false },
    });
    editor.current.on('changes', (cm, [{ origin }]) => origin !== 'setValue' && latest.current.onChange(cm.getValue()));
    if (handle) handle.current = editor.current;
    const resized = new ResizeObserver(() => editor.current.refresh());
    resized.observe(host.current);
    return () => resized.disconnect();
  }, []);
  useLayoutEffect(() => {
    editor.current.setOption('readOnly', readOnly);
    if (editor.current.getValue() !== value) editor.current.setValue(value);
  }, [value, readOnly]);
  return html`<div class="editor" ref=${host}></div>`;
}
