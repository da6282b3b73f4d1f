# Gathers one dump from each host into ./dumps. The hosts need nothing installed.
#   ansible-playbook -i INVENTORY gather.yml && isacheck --from dumps/*
- name: Gather isacheck dumps
  hosts: all
  gather_facts: false
  vars:
    isacheck: "{{ lookup('pipe', 'command -v isacheck') }}"
    dumps: "{{ lookup('env', 'PWD') }}/dumps"
  tasks:
    - name: Run a copy of this machine's isacheck
      ansible.builtin.script: "{{ isacheck | quote }} --dump"
      register: dump
      changed_when: false

    - name: Make the folder
      ansible.builtin.file:
        path: "{{ dumps }}"
        state: directory
        mode: "0755"
      delegate_to: localhost
      become: false
      run_once: true

    - name: Keep the dump
      ansible.builtin.copy:
        content: "{{ dump.stdout }}"
        dest: "{{ dumps }}/{{ inventory_hostname }}"
        mode: "0644"
      delegate_to: localhost
      become: false
