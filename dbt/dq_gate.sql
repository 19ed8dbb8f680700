{#
  dbt macros for dq-gate. Put this file in the project's macros directory, and add to dbt_project.yml:

    on-run-end: "{{ dq_gate_measure_relations(results) }}"
#}

{# The built-in tests, with each failing row counted instead of each distinct value. #}
{% test unique(model, column_name) %}
  {{ config(fail_calc='coalesce(sum(n_records), 0)') }}
  {{ adapter.dispatch('test_unique', 'dbt')(model, column_name) }}
{% endtest %}

{% test accepted_values(model, column_name, values, quote=True) %}
  {{ config(fail_calc='coalesce(sum(n_records), 0)') }}
  {{ adapter.dispatch('test_accepted_values', 'dbt')(model, column_name, values, quote) }}
{% endtest %}

{# Returns the row count and columns of a node's relation, or none if it has no relation or is excluded. #}
{% macro dq_gate_measure_node(node) %}
  {% set node_config = node.get('config') or {} %}
  {% set is_excluded = (node_config.get('meta') or node.get('meta') or {}).get('dq_gate_measure') == false %}
  {% if is_excluded or node_config.get('materialized') == 'ephemeral' %}
    {{ return(none) }}
  {% endif %}
  {% set identifier = node.get('identifier') or node.get('alias') %}
  {% set relation = adapter.get_relation(database=node.get('database'), schema=node.get('schema'), identifier=identifier) %}
  {% if not relation %}
    {{ return(none) }}
  {% endif %}
  {% set columns = [] %}
  {% for column in adapter.get_columns_in_relation(relation) %}
    {% do columns.append([column.name, column.dtype]) %}
  {% endfor %}
  {% set row_count = run_query('select count(*) as row_count from ' ~ relation).rows[0][0] %}
  {{ return({'rows': row_count | int, 'columns': columns}) }}
{% endmacro %}

{# Measures each model, seed, snapshot and source that the run built or tested. #}
{% macro dq_gate_measure_relations(results) %}
  {% if not execute %}
    {{ return('') }}
  {% endif %}
  {% set measurements = {} %}
  {% for result in results if result.status in ['success', 'pass', 'warn', 'fail'] %}
    {% set result_id = result.node.unique_id %}
    {% for node_id in (result.node.depends_on.nodes if result_id.startswith('test.') else [result_id]) %}
      {% set node = graph.nodes.get(node_id) or graph.sources.get(node_id) %}
      {% if node and node_id.split('.')[0] in ['model', 'seed', 'snapshot', 'source'] and node_id not in measurements %}
        {% do measurements.update({node_id: dq_gate_measure_node(node)}) %}
        {# dbt 1 writes adapter_response to run_results.json after this hook. #}
        {% if dbt_version.startswith('1.') %}
          {% do result.adapter_response.setdefault('dq_gate', {}).update({node_id: measurements[node_id]}) %}
        {% endif %}
      {% endif %}
    {% endfor %}
  {% endfor %}
  {% if dbt_version.startswith('1.') %}
    {{ return('') }}
  {% endif %}
  {# dbt 2 keeps only the hook's compiled SQL. With "/" escaped, no name can end the comment. #}
  {% set document = tojson({'invocation_id': invocation_id, 'relations': measurements}) %}
  {{ return('select 1 /* dq-gate ' ~ document | replace('/', '\\u002f') ~ ' */') }}
{% endmacro %}
